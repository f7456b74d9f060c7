/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Runs a trace on an empty cluster. Jobs start in the order of submission, and
 * the placement learns of a job's end only when it comes.
 */
#ifndef INA_PLAN_PLACE_REPLAY_H
#define INA_PLAN_PLACE_REPLAY_H

#include <stdio.h>

#include <plan/trace/trace.h>

#include "plan/place/place.h"
#include "result.h"

struct replay_options {
	enum place_policy policy;
	enum place_collective collective;
	double gbps;
	u32 large_gpus; /* a job of at least so many is large; 0: the largest host */
	double load; /* if not 0, trace_sample() up to this share of all GPUs */
	u32 seed;
	bool compact; /* a large job waits for the fewest hosts that could hold it */

	/* Both are optional. */
	void (*progress)(void *context, double done);
	void (*refused)(void *context, const struct trace_job *job,
			const char *reason);
	void *context;
};

/**
 * replay_run() - replay a trace with one policy
 * @cluster: taken to be empty at the start
 * @trace: the jobs
 * @options: the policy, and how to run
 * @result: gets the figures
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int replay_run(const struct cluster *cluster, const struct trace *trace,
	       const struct replay_options *options,
	       struct replay_result *result, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PLACE_REPLAY_H */
