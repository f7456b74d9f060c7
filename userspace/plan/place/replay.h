/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Runs a trace on an empty cluster. Jobs start in the order of submission, and
 * the placement learns of a job's end only when it comes.
 */
#ifndef INA_PLAN_REPLAY_H
#define INA_PLAN_REPLAY_H

#include <plan/trace/trace.h>
#include <stdio.h>

#include "place.h"

#define REPLAY_POINTS 256

enum replay_gauge {
	REPLAY_HOSTS,
	REPLAY_GPUS,
	REPLAY_FRAGMENTATION,
	REPLAY_TRAFFIC, /* of the jobs that run */
	REPLAY_RACK_TRAFFIC,
	REPLAY_LARGE_WAIT, /* the mean so far */
	REPLAY_GAUGES
};

struct replay_options {
	enum place_policy policy;
	enum place_collective collective;
	double gbps;
	u32 large_gpus; /* a job of at least so many is large; 0: the largest host */
	double load; /* if not 0, trace_draw() up to this share of all GPUs */
	u32 seed;
	bool compact; /* a large job waits for the fewest hosts that could hold it */

	/* Both are optional. */
	void (*progress)(void *context, double done);
	void (*refused)(void *context, const struct trace_job *job,
			const char *reason);
	void *context;
};

struct replay_waits {
	u32 jobs;
	double mean, p95, most; /* in seconds */
};

struct replay_result {
	enum place_policy policy;
	u32 refused; /* jobs that could never start */
	u32 large_gpus, peak_gpus, peak_hosts;
	double peak_given,
		peak_given_percent; /* GPUs, with shares as fractions */
	double seconds;
	double mean[REPLAY_GAUGES]; /* over time; fragmentation while a job runs */
	double hosts_bound; /* mean GPUs in use over the largest host's */
	double traffic_per_job;
	struct replay_waits waits, large_waits;

	/* Means over steps of equal length. */
	double series[REPLAY_GAUGES][REPLAY_POINTS], step;
	u32 points;
};

/* Explains with -EINVAL. */
int replay_run(const struct cluster *cluster, const struct trace *trace,
	       const struct replay_options *options,
	       struct replay_result *result, char error[PLAN_ERROR_BYTES]);

/* Plots @count results, at most one for each policy, as SVG. */
void replay_draw(FILE *out, const char *subtitle,
		 const struct replay_result *results, u32 count);

#endif /* INA_PLAN_REPLAY_H */
