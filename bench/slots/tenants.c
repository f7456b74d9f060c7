// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Fairness between jobs, and what the simulator itself can take. */

#include <time.h>

#include "experiments.h"

/* One job has the lowest priority and an end; the others have neither. */
static void lowest_priority(const struct options *options, struct study *study)
{
	struct spread speed = {};
	u32 finished = 0;

	study->duration = 100 * INA_MS;
	for (u32 i = 0; i < study->jobs; i++) {
		study->job[i].priorities = STUDY_PRIORITY_FIXED;
		study->job[i].priority = i ? 255 : 1;
	}
	study->job[0].iterations = 4;
	for (u32 seed = 1; seed <= options->seeds; seed++) {
		const struct study_job_result *job =
			run(study, STUDY_DEFAULT, seed)->job;

		finished += job[0].finished;
		spread_add(&speed, job[0].gbps / job[1].gbps);
	}
	printf(" %u of %u |", finished, options->seeds);
	spread_print(&speed, 2);
}

void fairness(const struct options *options)
{
	puts("| reducers | slots | Jain's index | lowest priority finishes | its rate / the highest's |\n"
	     "|---|---|---|---|---|");
	for (u32 i = 0; i < 4; i++) {
		struct study *study = equal_jobs(8, i % 2 ? 450 : 64);
		struct spread jain = {};

		printf("| %s | %u |", set_reducers(study, i < 2),
		       study->network.slots);
		for (u32 seed = 1; seed <= options->seeds; seed++)
			spread_add(&jain,
				   run(study, STUDY_DEFAULT, seed)->jain);
		spread_print(&jain, 3);
		lowest_priority(options, study);
		putchar('\n');
		study_free(study);
	}
}

static void time_run(u32 jobs, u32 workers, u32 racks, u64 duration)
{
	struct study *study = equal_jobs(jobs, 8192);
	const struct study_result *result;
	double seconds = clock();

	study->duration = duration;
	study->network.racks = racks;
	study->network.uplink_gbps = STUDY_GBPS_MAX;
	for (u32 i = 0; i < jobs; i++) {
		study->job[i].workers = workers;
		study->job[i].layer[1].bytes = STUDY_LAYER_BYTES_MAX;
	}
	result = run(study, STUDY_DEFAULT, 1);
	seconds = (clock() - seconds) / CLOCKS_PER_SEC;
	printf("| %u | %u | %u | %.1f | %.0f | %.1f | %.1f |\n", jobs,
	       jobs * workers, racks, result->job[0].gbps,
	       1000 * result->simulated_s, seconds,
	       seconds / result->simulated_s / 60);
	study_free(study);
}

void scale(const struct options *options)
{
	puts("| jobs | hosts | racks | Gbit/s | simulated, ms | CPU, s | CPU minutes for a simulated second |\n"
	     "|---|---|---|---|---|---|---|");
	time_run(1, 64, 1, 50 * INA_MS);
	time_run(32, 32, 8, 2 * INA_MS);
}
