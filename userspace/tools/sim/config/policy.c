// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "policy.h"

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
