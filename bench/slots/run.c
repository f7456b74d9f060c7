// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include "run.h"

static bool floats;

void use_floats(void)
{
	floats = true;
}

void spread_add(struct spread *spread, double value)
{
	spread->least = spread->count ? fmin(spread->least, value) : value;
	spread->most = spread->count ? fmax(spread->most, value) : value;
	spread->sum += value;
	spread->count++;
}

double spread_mean(const struct spread *spread)
{
	return spread->sum / spread->count;
}

void spread_print(const struct spread *spread, int digits)
{
	printf(" %.*f (%.*f–%.*f) |", digits, spread_mean(spread), digits,
	       spread->least, digits, spread->most);
}

const struct study_result *run(struct study *study, enum study_policy policy,
			       u64 seed)
{
	static struct study_result *result;
	char error[STUDY_ERROR_BYTES];

	free(result);
	study->policy = policy;
	study->seed = seed;
	study->floats = floats;
	result = study_run(study, NULL, NULL, error);
	if (!result) {
		fprintf(stderr, "slots: policy %s, seed %llu: %s\n",
			study_policies[policy].name, seed, error);
		exit(1);
	}
	return result;
}

void save_plot(const struct options *options, const char *name,
	       const struct svg_plot *plot)
{
	char path[PATH_MAX];
	int err;

	if (!options->plots)
		return;
	snprintf(path, sizeof(path), "%s/sharing-%s.svg", options->plots, name);
	err = svg_save(path, plot);
	if (err) {
		fprintf(stderr, "slots: cannot write %s: %s\n", path,
			strerror(-err));
		exit(1);
	}
}

const char *set_reducers(struct study *study, u32 reducers)
{
	for (u32 i = 0; i < study->jobs; i++)
		study->job[i].reducers = reducers;
	return reducers ? "dedicated" : "ranks";
}

struct study *equal_jobs(u32 jobs, u32 slots)
{
	static const struct study_layer layer = { MB, 20 * INA_US,
						  20 * INA_US };
	struct study *study = study_new();

	study->network.slots = slots;
	study->duration = 5 * INA_MS;
	while (jobs--) {
		struct study_job *job = study_add_job(study, "equal");

		job->workers = 4;
		job->iterations = 0;
		job->jitter = 10 * INA_US;
		study_add_layer(job, layer);
		study_add_layer(job, layer);
	}
	return study;
}
