/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads a history of jobs: Microsoft's or Alibaba's trace, sacct's output, or
 * Kubernetes' pods. trace.c finds a table's columns, row.c turns a row into a
 * job (jobs.h), and pods.c does so for a pod. load.c samples jobs up to a given
 * load.
 *
 * May use: plan/cluster/kubernetes, plan/cluster/reader.
 */
#ifndef INA_PLAN_TRACE_TRACE_H
#define INA_PLAN_TRACE_TRACE_H

#include "jobs.h"

/**
 * trace_read() - read and merge traces, and sort the jobs by submission
 * @trace: gets the jobs; free it also after a failure
 * @paths: the files, whose names must outlive @trace
 * @count: how many
 * @timeless: read no times, and keep the jobs that never started
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL or -EIO.
 */
int trace_read(struct trace *trace, const char *const *paths, u32 count,
	       bool timeless, char error[PLAN_ERROR_BYTES]);

/**
 * trace_sample() - jobs without times that ask for a given load
 * @trace: all its jobs come once, shuffled, and then are drawn at random
 * @gpus: it stops with the job that brings the demand to so many
 * @seed: fixes the order
 * @drawn: points into @trace; free only its jobs, also after an error
 * @error: the reason
 *
 * Return: 0, or -EINVAL if that takes too many jobs.
 */
int trace_sample(const struct trace *trace, double gpus, u32 seed,
		 struct trace *drawn, char error[PLAN_ERROR_BYTES]);

/**
 * trace_free() - free a trace's jobs
 * @trace: from trace_read()
 */
void trace_free(struct trace *trace);

#endif /* INA_PLAN_TRACE_TRACE_H */
