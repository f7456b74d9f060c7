/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A history of jobs: Microsoft's or Alibaba's trace, sacct's, or pods. */
#ifndef INA_PLAN_TRACE_H
#define INA_PLAN_TRACE_H

#include <plan/base.h>

#define TRACE_GPUS_MAX 1048576

struct trace_job {
	char *name;
	char *gpu_types; /* "a100|h100", or NULL */
	const char *path;
	u32 line; /* or a pod's number in a JSON list */
	u32 gpus; /* a pod may have none */
	u32 milli; /* its thousandths of one shared GPU, or 0 */
	bool one_host; /* a pod */
	double submit, duration; /* in seconds; INFINITY if it has not ended */
	double cpus, memory_mib; /* in all */
};

/* Every row is a job, or is counted in one of the first three. */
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

/*
 * Lays the files over each other, and sorts the jobs by submission. @paths must
 * outlive @trace. Explains with the line. Free @trace either way.
 * With @timeless it reads no times, and keeps the jobs that never started.
 */
int trace_read(struct trace *trace, const char *const *paths, u32 count,
	       bool timeless, char error[PLAN_ERROR_BYTES]);
/**
 * trace_draw() - jobs without times that ask for a given load
 * @trace: all its jobs come once, shuffled, and then are drawn at random
 * @gpus: it stops with the job that brings the demand to so many
 * @seed: fixes the order
 * @drawn: points into @trace; free only its jobs, also after an error
 * @error: the reason
 *
 * Return: 0, or -EINVAL if that takes too many jobs.
 */
int trace_draw(const struct trace *trace, double gpus, u32 seed,
	       struct trace *drawn, char error[PLAN_ERROR_BYTES]);
void trace_free(struct trace *trace);

#endif /* INA_PLAN_TRACE_H */
