// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Short trials find a peer's fastest settings, and the measured runs use those. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <util/clock.h>
#include <util/macros.h>

#include "algorithms.h"
#include "launch.h"
#include "peers.h"

#define SHAPED_TRIAL_BYTES (1 << 20)
#define TRIAL_BYTES (8 << 20)
#define SMALL_BYTES (256 << 10)
#define EAGER_BYTES_MAX (16 << 20)
/* A trial's message takes at least so many round trips to send, at the links' rate. */
#define TRIAL_ROUND_TRIPS 4
#define FIRST_TRIAL_SECONDS 120
/* A trial may run twice as long as the best so far, and this much more. */
#define TRIAL_SLACK_SECONDS 5

/* Segment sizes to try, in bytes. The first is used while algorithms are compared. */
static const unsigned int segments[] = { 32 << 10, 8 << 10, 128 << 10,
					 1 << 20 };

struct tuning {
	const struct algorithm *algorithm;
	const char *congestion; /* NULL on real hosts, whose settings stay */
	bool eager; /* MPI sends without a rendezvous */
	unsigned int segment; /* if the algorithm takes one */
	double time_us;
};

struct search {
	const struct comparison *comparison;
	enum side side;
	struct tuning best;
	unsigned int trial_seconds;
	json_t *trials;
};

char *peer_program(enum side side)
{
	return ina_child_beside(side == SIDE_MPI ? "mpi-bench" : "gloo-bench");
}

/* Spares each step of an algorithm the round trip of a rendezvous. */
static void add_eager_limits(struct command *command, uint64_t size)
{
	unsigned int limit = MIN(size, EAGER_BYTES_MAX) + SMALL_BYTES;
	char *bytes = must_format("%u", limit);

	command_add(command, "--mca", "btl_tcp_eager_limit", bytes, "--mca",
		    "btl_tcp_rndv_eager_limit", bytes, "--mca",
		    "btl_tcp_max_send_size", bytes, NULL);
}

static unsigned int segment_of(const struct tuning *tuning)
{
	return tuning->algorithm->segmented ? tuning->segment : 0;
}

static void add_algorithm(struct command *command, const struct search *search,
			  const struct tuning *tuning)
{
	enum bench_collective collective = search->comparison->collective;
	char *key = must_format("coll_tuned_%s_algorithm",
				collective == BENCH_BROADCAST ?
					"bcast" :
					bench_collective_names[collective]);

	if (search->side == SIDE_MPI)
		command_add(command, "--mca", key, tuning->algorithm->number,
			    "--mca", must_format("%s_segmentsize", key),
			    must_format("%u", segment_of(tuning)), NULL);
	else
		command_add(command, "-x",
			    must_format("BENCH_GLOO_ALGORITHM=%s",
					tuning->algorithm->name),
			    "-x",
			    must_format("BENCH_GLOO_SEGMENT=%u",
					segment_of(tuning)),
			    NULL);
}

static struct command peer_command(const struct search *search,
				   const struct tuning *tuning, uint64_t size,
				   unsigned int calls, unsigned int seconds)
{
	static const char enter_host[] =
		"exec \"$0\" lab exec host$OMPI_COMM_WORLD_RANK -- \"$@\"";
	static const char tune_tcp[] =
		"echo $0 >/proc/sys/net/ipv4/tcp_congestion_control && "
		"echo 0 >/proc/sys/net/ipv4/tcp_slow_start_after_idle && exec \"$@\"";
	const struct comparison *comparison = search->comparison;
	struct command command = mpirun_command(comparison, seconds);

	add_algorithm(&command, search, tuning);
	if (tuning->eager)
		add_eager_limits(&command, segment_of(tuning) ?: size);
	if (!comparison->hosts)
		command_add(&command, "sh", "-c", enter_host, comparison->ina,
			    "sh", "-c", tune_tcp, tuning->congestion, NULL);
	command_add(&command, peer_program(search->side), NULL);
	add_bench_options(&command, comparison, size, calls);
	if (comparison->narrow)
		command_add(&command, "-d", "half", NULL);
	return command;
}

static char *read_tcp_setting(const char *name)
{
	char *path = must_format("/proc/sys/net/ipv4/%s", name), line[256];
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "cannot read %s", path);
	fclose(file);
	free(path);
	return must_format("%.*s", (int)strcspn(line, "\n"), line);
}

static json_t *describe(const struct search *search,
			const struct tuning *tuning)
{
	return json_pack(
		"{ss ss* so* so*}", "algorithm", tuning->algorithm->name,
		"congestion_control", tuning->congestion, "eager",
		search->side == SIDE_MPI ? json_boolean(tuning->eager) : NULL,
		"segment",
		segment_of(tuning) ? json_integer(tuning->segment) : NULL);
}

/* At most a second's worth of the slowest link, or more if links have a long delay. */
static uint64_t trial_size(const struct comparison *comparison)
{
	uint64_t second = slowest_rate(comparison) / 8;
	double round_trip = 4 * (double)comparison->lab.delay_ns / 1e9;
	uint64_t size = second ? MIN(SHAPED_TRIAL_BYTES, second) : TRIAL_BYTES;

	size = MAX(size,
		   (uint64_t)(TRIAL_ROUND_TRIPS * round_trip * (double)second));
	return MIN(comparison->size, size & -sizeof(float));
}

/* Fewer calls if packets are lost or late: a peer may then be many times slower. */
static unsigned int trial_calls(const struct comparison *comparison,
				uint64_t size)
{
	const struct lab_config *lab = &comparison->lab;
	unsigned int calls = calls_to_time(comparison, size);

	return lab->loss || lab->queue || lab_has_delay_line(lab) ?
		       (calls + 3) / 4 :
		       calls;
}

static void try(struct search *search, struct tuning tuning)
{
	uint64_t size = trial_size(search->comparison), start = ina_now_ns();
	struct command command = peer_command(
		search, &tuning, size, trial_calls(search->comparison, size),
		search->trial_seconds);
	json_t *report = command_json_in_time(&command, "mpirun");
	json_t *trial = describe(search, &tuning);

	tuning.time_us = report ? time_of(report) : INFINITY;
	json_object_set_new(trial, "size", json_integer((json_int_t)size));
	json_object_set_new(trial, "time_us",
			    report ? json_real(tuning.time_us) : json_null());
	json_array_append_new(search->trials, trial);
	json_decref(report);
	if (tuning.time_us >= search->best.time_us)
		return;
	search->best = tuning;
	search->trial_seconds =
		2 * (ina_now_ns() - start) / INA_SECOND + TRIAL_SLACK_SECONDS;
}

static bool plausible(const struct comparison *comparison,
		      const struct algorithm *algorithm)
{
	if (comparison->narrow)
		return algorithm->for_narrow;
	if (comparison->size <= SMALL_BYTES && !comparison->quick)
		return true;
	return comparison->quick ? algorithm->for_quick : algorithm->for_large;
}

/* Varies one setting at a time: congestion control, algorithm, segment, rendezvous. */
static void find_best(struct search *search)
{
	const struct comparison *comparison = search->comparison;
	struct tuning next = {
		algorithms_of(search->side, comparison->collective), NULL,
		search->side == SIDE_MPI, segments[0], INFINITY
	};
	char *allowed =
		comparison->hosts ?
			NULL :
			read_tcp_setting("tcp_allowed_congestion_control");

	search->best = next;
	do {
		next.congestion = strsep(&allowed, " ");
		try(search, next);
	} while (allowed);
	next.congestion = search->best.congestion;
	while ((++next.algorithm)->name)
		if (plausible(comparison, next.algorithm))
			try(search, next);
	next = search->best;
	for (size_t i = 1;
	     next.algorithm->segmented && i < ARRAY_SIZE(segments); i++) {
		next.segment = segments[i];
		if (next.segment <= comparison->size)
			try(search, next);
	}
	next = search->best;
	next.eager = false;
	if (search->side == SIDE_MPI && !comparison->quick)
		try(search, next);
	if (isinf(search->best.time_us))
		errx(1, "no trial of %s ended within %d s; lower --size",
		     peer_program(search->side), FIRST_TRIAL_SECONDS);
}

void measure_peer(const struct comparison *comparison, enum side side,
		  struct series *series)
{
	static struct search searches[SIDES];
	struct search *search = &searches[side];
	struct command command;

	if (!series->count) {
		*search = (struct search){ comparison, side,
					   .trial_seconds = FIRST_TRIAL_SECONDS,
					   .trials = json_array() };
		find_best(search);
	}
	command = peer_command(search, &search->best, comparison->size,
			       calls_to_time(comparison, comparison->size),
			       DEADLINE_SECONDS);
	series_add(series, command_json(&command, "mpirun"));
	json_object_update_new(series->last, describe(search, &search->best));
	json_object_set(series->last, "trials", search->trials);
}
