// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One job of the most ranks, on fast links that lose a little. */

#include "experiments.h"

#define LANE_GBPS 25

static void ranks_row(u32 gbps, u32 round_trip_us, u32 ms)
{
	struct study *study = study_new();
	struct study_job *job = study_add_job(study, "large");
	const struct study_result *result;

	study->network.gbps = gbps;
	study->network.round_trip = round_trip_us * INA_US;
	study->network.loss = 1e-4;
	study->network.slots = 262144;
	study->duration = ms * INA_MS;
	job->workers = 256;
	job->lanes = gbps / LANE_GBPS;
	job->iterations = 0;
	study_add_layer(job,
			(struct study_layer){ .bytes = STUDY_LAYER_BYTES_MAX });
	result = run(study, STUDY_DEFAULT, 1);
	printf("| %u | %u | %u | %u | %.1f |\n", gbps, job->lanes,
	       round_trip_us, ms, 100 * result->job[0].gbps / gbps);
	study_free(study);
}

void ranks(const struct options *options)
{
	puts("| Gbit/s | lanes | round trip, µs | simulated, ms | % of the line |\n"
	     "|---|---|---|---|---|");
	for (u32 gbps = 100; gbps <= 400; gbps *= 4) {
		ranks_row(gbps, 20, 2);
		ranks_row(gbps, 200, 10);
	}
}
