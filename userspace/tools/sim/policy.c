// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina's way to share slots and the published ones, as settings of the core. */

#include "world.h"

const struct study_settings study_policies[STUDY_POLICIES] = {
	[STUDY_DEFAULT] = { "default", "two windows and preemption",
			    .merges = true, .two_windows = true,
			    .preempts = true },
	[STUDY_NONE] = { "none", "no switch endpoint", .merges = false },
	[STUDY_PARTITION] = { "partition",
			      "equal, fixed shares of the slots, as in SwitchML",
			      .merges = true, .partitioned = true },
	[STUDY_ATP] = { "atp", "first come, with one window, as in ATP",
			.merges = true },
	[STUDY_A2TP] = { "a2tp", "first come, with two windows, as in A2TP",
			 .merges = true, .two_windows = true },
	[STUDY_DSA] = { "dsa",
			"preemption by priority, with one window, as in DSA",
			.merges = true, .preempts = true,
			.dsa_priorities = true },
};

static u32 partition_slots(const struct sim *sim)
{
	return ina_max(sim->scenario.slots / sim->scenario.jobs, 1);
}

void sim_policy_table(const struct sim *sim, u32 job,
		      struct ina_switch_job *table)
{
	const struct study_settings *policy =
		&study_policies[sim->scenario.policy];

	table->tenancy = sim->job[job].tenancy;
	table->plain = sim->scenario.policy != STUDY_DEFAULT;
	if (!policy->preempts) {
		table->tenancy.priority_max = 0;
		table->tenancy.weight = 0;
	}
	if (policy->partitioned) {
		table->own_slots = partition_slots(sim);
		table->first_slot = job * table->own_slots;
	}
}

void sim_policy_flow(const struct sim *sim, struct ina_flow *flow)
{
	const struct study_settings *policy =
		&study_policies[sim->scenario.policy];
	struct ina_tunables *tune = &flow->tune;

	if (!policy->two_windows)
		tune->collision_threshold = 1000;
	/* Past a one-armed endpoint most fragments go direct, and need no slot. */
	if (policy->partitioned && !sim->scenario.one_armed) {
		tune->window_max =
			ina_min(tune->window_max, partition_slots(sim));
		tune->window_min = ina_min(tune->window_min, tune->window_max);
	}
	flow->windows.plain = sim->scenario.policy != STUDY_DEFAULT;
	ina_windows_init(&flow->windows, tune);
}
