/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The workload and the cost function of the FGD policy. */
#ifndef INA_PLAN_PLACE_STATE_FGD_H
#define INA_PLAN_PLACE_STATE_FGD_H

#include <plan/place/job.h>

struct fgd;
struct placer;
struct gpu_host;

/**
 * placer_expect() - tell PLACE_FGD the workload; no other policy reads it
 * @placer: for one thread at a time
 * @jobs: those that will come, in any order
 * @count: how many
 * @seed: of the order in which it takes equal hosts
 */
void placer_expect(struct placer *placer, const struct place_job *jobs,
		   u32 count, u32 seed);

/**
 * fgd_cost() - score how much a job would fragment a host
 * @placer: from placer_new()
 * @gpu_host: one of the placer's hosts
 * @job: the job
 * @gpus: the job's ranks on @gpu_host
 * @device: the GPU, if the job shares one
 *
 * Return: the score; less is better. It is 0 before placer_expect().
 */
double fgd_cost(const struct placer *placer, const struct gpu_host *gpu_host,
		const struct place_job *job, u32 gpus, u32 device);

/**
 * fgd_order() - break a tie between hosts of equal cost
 * @placer: after placer_expect()
 * @gpu_host: one of the placer's hosts
 *
 * Return: a pseudo-random rank; the least wins.
 */
u32 fgd_order(const struct placer *placer, const struct gpu_host *gpu_host);

void fgd_free(struct fgd *fgd);

#endif /* INA_PLAN_PLACE_STATE_FGD_H */
