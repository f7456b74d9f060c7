// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The soak's jobs. Only the loss of a rank excuses a failure. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "soak.h"

#define ROOT_PORT 23010
#define STEPS_MAX 12
/* So long do the others take to notice a killed rank. */
#define HARMED_TIMEOUT_S 2
/*
 * A rank that is done waits so long for one that is cut off. On a busy machine a
 * link stays down for longer than the default allows.
 */
#define LINGERS_PER_TIMEOUT 4

struct job steady;

struct shape {
	u64 seed;
	u32 ranks, first_host, port, steps, timeout_s, lanes;
	bool fast_path; /* it asks for one */
};

static const char *log_of(const struct job *job, u32 rank)
{
	return text_of("%s/job%u.%u", folder, job->number, rank);
}

/* With more ranks than hosts, some share memory. */
static void start(struct job *job, const struct shape *shape)
{
	job->number = ++tally.jobs;
	job->ranks = shape->ranks;
	for (u32 rank = 0; rank < job->ranks; rank++) {
		const char *words = text_of(
			"lab exec host%u -- env INA_RANK=%u INA_WORLD_SIZE=%u INA_JOB=%u INA_KEY=%llx INA_ROOT=10.23.0.%u:%u INA_TIMEOUT=%u INA_LANES=%u INA_REQUIRE=%s INA_TUNE=linger_ms=%u ./rank %llu %u",
			(shape->first_host + rank) % HOSTS, rank, job->ranks,
			job->number, shape->seed, shape->first_host + 1,
			shape->port, shape->timeout_s, shape->lanes,
			shape->fast_path ? "fast-path" : "",
			shape->timeout_s * 1000 / LINGERS_PER_TIMEOUT,
			shape->seed, shape->steps);

		job->pid[rank] = ina_start_words(log_of(job, rank), words);
	}
}

static const char *judge(int status, bool harmed, bool killed)
{
	if (status < 0)
		return "hangs";
	if (WIFSIGNALED(status))
		return killed && WTERMSIG(status) == SIGKILL ? NULL : "crashed";
	if (WEXITSTATUS(status) == RANK_WRONG)
		return "has a wrong result";
	if (WEXITSTATUS(status) == (harmed ? RANK_FAILED : RANK_DONE))
		return NULL;
	return harmed ? "did not fail as it should" : "failed unharmed";
}

/* @victim is the rank that was killed, or -1. */
static void finish(const struct job *job, int victim)
{
	for (u32 rank = 0; rank < job->ranks; rank++) {
		const char *fault =
			judge(await_end(job->pid[rank], 2 * PATIENCE_MS),
			      victim >= 0, victim == (int)rank);

		if (!fault)
			continue;
		for (u32 each = 0; each < job->ranks; each++)
			show_file(log_of(job, each));
		fail("rank %u of job %u %s", rank, job->number, fault);
	}
	if (victim < 0)
		tally.steps += number_in(log_of(job, 0), "");
	for (u32 rank = 0; rank < job->ranks; rank++) {
		expect_no_report(log_of(job, rank));
		unlink(log_of(job, rank));
	}
}

static void run_job(struct actor *actor, bool harmed)
{
	u64 *state = &actor->state;
	struct shape shape = { .seed = draw(state) };
	struct job job;
	int victim = -1;

	shape.ranks = draw_between(state, 2, RANKS_MAX);
	shape.first_host = draw(state) % HOSTS;
	shape.port = ROOT_PORT + 20 * (1 + actor->index);
	shape.steps = harmed ? 0 : draw_between(state, 1, STEPS_MAX);
	shape.timeout_s = harmed ? HARMED_TIMEOUT_S : PATIENCE_MS / 1000;
	shape.lanes = draw(state) % 4 ? 1 : 2;
	start(&job, &shape);
	if (harmed) {
		/* Early enough, at times, to meet the handshake. */
		usleep(1000 * draw_between(state, 0, 1000));
		victim = draw(state) % job.ranks;
		kill(job.pid[victim], SIGKILL);
		tally.harmed++;
	}
	finish(&job, victim);
}

void run_jobs(struct actor *actor)
{
	bool harmed = actor->index;

	do {
		run_job(actor, harmed);
		harmed = !(draw(&actor->state) % 4);
	} while (now_ms() < actor->end);
}

void steady_start(u64 seed)
{
	start(&steady, &(struct shape){ .seed = seed,
					.ranks = HOSTS,
					.port = ROOT_PORT,
					.timeout_s = PATIENCE_MS / 1000,
					.lanes = 1,
					.fast_path = true });
}

void steady_end(void)
{
	kill(steady.pid[0], SIGTERM);
	finish(&steady, -1);
}
