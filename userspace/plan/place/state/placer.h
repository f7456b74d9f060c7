/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Creating a placer, and telling it of jobs that start and end. */
#ifndef INA_PLAN_PLACE_STATE_PLACER_H
#define INA_PLAN_PLACE_STATE_PLACER_H

#include <plan/place/job.h>

struct placer;

struct place_usage {
	u32 hosts, gpus; /* in use */
	double gpus_given; /* with a share counted as its part of a GPU */
	double fragmentation; /* the mean share of free GPUs on hosts in use */
};

/**
 * placer_new() - begin to track what is free in a cluster
 * @cluster: must outlive the placer
 * @empty: treat everything as free, whatever @cluster says
 *
 * Return: the placer.
 */
struct placer *placer_new(const struct cluster *cluster, bool empty);

/**
 * placer_free() - free a placer
 * @placer: from placer_new()
 */
void placer_free(struct placer *placer);

/**
 * placer_usage() - sum up what is in use
 * @placer: from placer_new()
 *
 * Return: the hosts and GPUs in use, and their fragmentation.
 */
struct place_usage placer_usage(const struct placer *placer);

/**
 * placer_take() - mark a job's GPUs, CPUs, memory and bandwidth as in use
 * @placer: from placer_new()
 * @job: the job
 * @placement: from the latest place() on @placer
 */
void placer_take(struct placer *placer, const struct place_job *job,
		 const struct placement *placement);

/**
 * placer_release() - undo placer_take() when the job ends
 * @placer: from placer_new()
 * @job: the job
 * @placement: the one that was taken
 */
void placer_release(struct placer *placer, const struct place_job *job,
		    const struct placement *placement);

#endif /* INA_PLAN_PLACE_STATE_PLACER_H */
