/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina place replay. replay.c runs a trace's jobs through the placer, and
 * meter.c averages the gauges over time. This header has the result.
 *
 * May use: plan/cluster, plan/trace, plan/place/state.
 */
#ifndef INA_PLAN_PLACE_REPLAY_RESULT_H
#define INA_PLAN_PLACE_REPLAY_RESULT_H

#include <plan/place/place.h>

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

#endif /* INA_PLAN_PLACE_REPLAY_RESULT_H */
