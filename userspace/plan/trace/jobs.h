/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The jobs of a trace. */
#ifndef INA_PLAN_TRACE_JOBS_H
#define INA_PLAN_TRACE_JOBS_H

#include <plan/base.h>

#define TRACE_GPUS_MAX 1048576

struct trace_job {
	char *name;
	char *gpu_types; /* "a100|h100", or NULL */
	const char *path;
	u32 line; /* or a pod's number in a JSON list */
	u32 gpus; /* a pod may have none */
	u32 milli; /* its thousandths of one shared GPU, or 0 */
	bool one_host; /* it is a pod, and cannot span hosts */
	double submit, duration; /* in seconds; INFINITY if it has not ended */
	double cpus, memory_mib; /* for the whole job */
};

/*
 * Counters, with their captions. A row that gives no job is in one of the first
 * three.
 */
#define TRACE_NOTES(X)                                                       \
	X(steps, "Steps of jobs, left out")                                  \
	X(without_gpus, "Jobs without a GPU, left out")                      \
	X(never_started, "Jobs that never started, left out")                \
	X(shared_gpus, "Shards, and shares of several GPUs, rounded up")    \
	X(unfinished, "Jobs that had not ended, run until the trace's end")

struct trace {
	struct trace_job *jobs;
	u32 count, rows;
	bool timeless; /* its jobs come a second apart, and never end */
#define X(name, text) u32 name;
	TRACE_NOTES(X)
#undef X
};

#endif /* INA_PLAN_TRACE_JOBS_H */
