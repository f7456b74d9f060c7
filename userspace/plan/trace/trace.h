/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A history of jobs: Microsoft's or Alibaba's trace, or the output of sacct. */
#ifndef INA_PLAN_TRACE_H
#define INA_PLAN_TRACE_H

#include <plan/base.h>

#define TRACE_GPUS_MAX 1048576

struct trace_job {
	char *name;
	char *gpu_types; /* "a100|h100", or NULL */
	const char *path;
	u32 line, gpus;
	bool one_host; /* a pod */
	double submit, duration; /* in seconds; INFINITY if it has not ended */
	double cpus, memory_mib; /* in all */
};

/* Every row is a job, or is counted in one of the first three. */
#define TRACE_NOTES(X)                                                       \
	X(steps, "Steps of jobs, left out")                                  \
	X(without_gpus, "Jobs without a GPU, left out")                      \
	X(never_started, "Jobs that never started, left out")                \
	X(shared_gpus, "Jobs that share a GPU, rounded up to whole ones")    \
	X(unfinished, "Jobs that had not ended, run until the trace's end")

struct trace {
	struct trace_job *jobs;
	u32 count, rows;
	bool timeless; /* its jobs come a second apart, and never end */
#define X(name, text) u32 name;
	TRACE_NOTES(X)
#undef X
};

/*
 * Lays the files over each other, and sorts the jobs by submission. @paths must
 * outlive @trace. Explains with the line. Free @trace either way.
 */
int trace_read(struct trace *trace, const char *const *paths, u32 count,
	       char error[PLAN_ERROR_BYTES]);
void trace_free(struct trace *trace);

#endif /* INA_PLAN_TRACE_H */
