/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Choosing a host for a job that fits on one. */
#ifndef INA_PLAN_PLACE_POLICY_ONE_HOST_H
#define INA_PLAN_PLACE_POLICY_ONE_HOST_H

#include <plan/place/state/state.h>

#include "policy.h"

struct place_pick {
	u32 gpu_host; /* CLUSTER_NONE: no host holds the job on one type of GPU */
	u32 device; /* for a share */
	bool fits_in_use; /* some host in use would hold it */
};

/**
 * place_pick_host() - choose one host for a job, and the GPU if it shares one
 * @placer: with its room and wanted types set for @job
 * @policy: whose cost to minimise
 * @job: the job
 *
 * Return: the choice.
 */
struct place_pick place_pick_host(const struct placer *placer,
				  enum place_policy policy,
				  const struct place_job *job);

#endif /* INA_PLAN_PLACE_POLICY_ONE_HOST_H */
