/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina place picks GPUs for a job, with one rank on each. job.h describes the
 * job and the answer. state/ tracks what is free in the cluster, policy/ has
 * the rules for choosing, and search/ finds the cheapest hosts and order of
 * ranks. place.c runs a policy, assign.c picks the single GPUs, and refuse.c
 * explains a failure. sbatch.c and requests.c word the answer for Slurm and
 * Kubernetes. replay/ runs a whole trace, and defrag/ plans moves that empty
 * hosts.
 *
 * May use: plan/cluster, plan/trace.
 */
#ifndef INA_PLAN_PLACE_PLACE_H
#define INA_PLAN_PLACE_PLACE_H

#include "job.h"
#include "policy/policy.h"
#include "state/fgd.h"
#include "state/placer.h"

/* Ends with NULL. */
extern const char *const place_policy_names[];

/**
 * place() - choose hosts and GPUs for a job, without marking them as in use
 * @placer: from placer_new()
 * @policy: the rule to follow
 * @job: the job
 * @placement: gets the answer; free it with placement_free()
 * @error: gets the reason for a failure
 *
 * Return: 0, -ENOSPC if the job does not fit, or -EINVAL if the job is invalid or
 * the policy cannot work on this cluster.
 */
int place(struct placer *placer, enum place_policy policy,
	  const struct place_job *job, struct placement *placement,
	  char error[PLAN_ERROR_BYTES]);

/**
 * placement_free() - free what place() has allocated
 * @placement: from place()
 */
void placement_free(struct placement *placement);

#endif /* INA_PLAN_PLACE_PLACE_H */
