/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The placement policies. default.c is ina's own, baselines.c has best fit,
 * buddy and FGD, and Titan's is place_solve() alone. one_host.c chooses for all
 * of them when a job has a share of a GPU, or no GPU.
 *
 * May use: plan/place/search, plan/place/state.
 */
#ifndef INA_PLAN_PLACE_POLICY_POLICY_H
#define INA_PLAN_PLACE_POLICY_POLICY_H

enum place_policy {
	PLACE_DEFAULT,
	PLACE_TITAN,
	PLACE_BEST_FIT,
	PLACE_BUDDY,
	PLACE_FGD,
	PLACE_POLICIES
};

#endif /* INA_PLAN_PLACE_POLICY_POLICY_H */
