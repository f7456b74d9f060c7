// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How long one placement takes, and how a replay grows with its trace. */
#include <err.h>
#include <math.h>
#include <stdlib.h>

#include <util/clock.h>
#include <util/macros.h>

#include "place.h"
#include "speed.h"

#define LINK_GBPS 100
#define SHORT_TRACE 20000

static double cpu_ms(void)
{
	return ina_clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e6;
}

/*
 * A cluster in which @idle of the hosts are idle, and every link has a load of
 * its own.
 */
static void scramble(struct cluster *cluster, double idle)
{
	for (u32 i = 0; i < cluster->hosts; i++)
		cluster->nodes[i].free_gpus =
			drand48() < idle ? HOST_GPUS : lrand48() % HOST_GPUS;
	for (u32 i = 0; i < cluster->link_count; i++) {
		cluster->links[i].gbps = LINK_GBPS;
		cluster->links[i].background_gbps[0] = drand48() * LINK_GBPS;
	}
}

struct timing {
	double sum, most;
	u32 count;
};

/* The time includes creating the placer, as in one run of ina place. */
static void time_jobs(const struct cluster *cluster, enum place_policy policy,
		      struct timing *timing)
{
	static const u32 sizes[] = { 1, 4, 7, 8, 13, 16, 64, 100, 1024 };
	char error[PLAN_ERROR_BYTES];

	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (u32 kind = 0; kind < 2 * PLACE_COLLECTIVES; kind++) {
			struct place_job job = { .gpus = sizes[i],
						 .collective = kind / 2,
						 .gbps = kind % 2 * 20 };
			double start = cpu_ms(), ms;
			struct placer *placer = placer_new(cluster, false);
			struct placement placement;

			place(placer, policy, &job, &placement, error);
			ms = cpu_ms() - start;
			placement_free(&placement);
			placer_free(placer);
			timing->sum += ms;
			timing->most = fmax(timing->most, ms);
			timing->count++;
		}
	}
}

static void time_placements(u32 hosts, enum place_policy policy)
{
	struct cluster *cluster = make_cluster(hosts);
	struct timing timing = {};

	srand48(1);
	for (u32 i = 0; i < 3; i++) {
		scramble(cluster, i / 2.0);
		time_jobs(cluster, policy, &timing);
	}
	printf("| %u | %s | %.2f | %.2f |\n", hosts, place_policy_names[policy],
	       timing.sum / timing.count, timing.most);
	cluster_free(cluster);
}

static void time_replay(u32 jobs)
{
	struct cluster *cluster = make_cluster(RACKS * RACK_HOSTS);
	struct trace trace = { .count = jobs };
	char error[PLAN_ERROR_BYTES];
	struct replay_result result;
	double start;

	srand48(1);
	trace.jobs = must_alloc(jobs, sizeof(*trace.jobs));
	for (u32 i = 0; i < jobs; i++)
		trace.jobs[i] = (struct trace_job){
			.gpus = 1 << (u32)(7 * pow(drand48(), 4)),
			.submit = i,
			.duration = drand48() * 600,
		};
	start = cpu_ms();
	if (replay_run(cluster, &trace, &(struct replay_options){}, &result,
		       error))
		errx(1, "%s", error);
	printf("| %u | %.0f |\n", jobs, cpu_ms() - start);
	trace_free(&trace);
	cluster_free(cluster);
}

void speed(void)
{
	puts("\n| hosts | policy | mean (ms) | slowest (ms) |\n|---|---|---|---|");
	for (u32 i = 0; i < 4; i++)
		time_placements(i < 2 ? RACKS * RACK_HOSTS : 10000,
				i % 2 ? PLACE_TITAN : PLACE_DEFAULT);
	puts("\n| jobs | replay (ms) |\n|---|---|");
	time_replay(SHORT_TRACE);
	time_replay(10 * SHORT_TRACE);
}
