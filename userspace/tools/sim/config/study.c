// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Makes studies, among them the published experiments. */

#include <stdlib.h>

#include <util/must.h>

#include "study.h"

#define MB 1000000

const char *const study_builtins[] = { "straggler", "preemption", NULL };

struct study *study_new(void)
{
	struct study *study = must_alloc(1, sizeof(*study));

	study->seed = 1;
	study->tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	study->network = (struct study_network){
		.racks = 1,
		.gbps = 100,
		.round_trip = 10 * INA_US,
		.queue = 2048,
		.ecn_queue = 65,
		.slots = 2048,
		.mtu = 1500,
	};
	return study;
}

void study_free(struct study *study)
{
	for (u32 i = 0; study && i < study->jobs; i++)
		free(study->job[i].layer);
	free(study);
}

struct study_job *study_add_job(struct study *study, const char *name)
{
	struct study_job *job = &study->job[study->jobs];

	if (study->jobs == STUDY_JOBS_MAX)
		return NULL;
	study->jobs++;
	*job = (struct study_job){
		.lanes = 1,
		.iterations = 1,
		.tenancy = { .weight = INA_WEIGHT_DEFAULT,
			     .priority_max = 255 },
	};
	snprintf(job->name, sizeof(job->name), "%s", name);
	return job;
}

bool study_add_layer(struct study_job *job, struct study_layer layer)
{
	if (job->layers == STUDY_LAYERS_MAX)
		return false;
	job->layer =
		must(reallocarray(job->layer, job->layers + 1, sizeof(layer)));
	job->layer[job->layers++] = layer;
	return true;
}

/* A2TP's experiment. Both jobs send without a pause until time is up. */
static void make_straggler(struct study *study)
{
	study->network.slots = 450;
	study->duration = 20 * INA_MS;
	for (u32 i = 0; i < 2; i++) {
		struct study_job *job =
			study_add_job(study, i ? "straggler" : "healthy");

		job->workers = 4;
		job->reducers = 1;
		job->iterations = 0;
		job->jitter = 10 * INA_US;
		study_add_layer(job,
				(struct study_layer){ .bytes = 1000 * MB });
		job->stragglers = i;
		job->straggler[0] = (struct study_straggler){ 3, .rate = 0.1 };
	}
}

/* DSA's experiment. A layer's computation is half forward, half backward. */
static void make_preemption(struct study *study)
{
	static const struct study_layer layers[] = {
		{ 4 * MB, 160 * INA_US, 160 * INA_US },
		{ 2 * MB, 320 * INA_US, 320 * INA_US },
	};

	study->network.slots = 3550;
	for (u32 i = 0; i < 8; i++) {
		char name[] = { "ab"[i / 4], '1' + i % 4, 0 };
		struct study_job *job = study_add_job(study, name);

		job->workers = 8;
		job->reducers = 1;
		job->iterations = 4;
		job->jitter = 300 * INA_US;
		job->priorities = STUDY_PRIORITY_DSA;
		study_add_layer(job, layers[i / 4]);
		study_add_layer(job, layers[i / 4]);
	}
}

struct study *study_builtin(const char *name)
{
	static void (*const make[])(struct study *) = { make_straggler,
							make_preemption };

	for (u32 i = 0; study_builtins[i]; i++) {
		struct study *study;

		if (strcmp(study_builtins[i], name))
			continue;
		study = study_new();
		make[i](study);
		return study;
	}
	return NULL;
}
