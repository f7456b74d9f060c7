/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ways to share a switch's slots: ina's own, and the published ones. */
#ifndef INA_SIM_CONFIG_POLICY_H
#define INA_SIM_CONFIG_POLICY_H

#include <core/types.h>

enum study_policy {
	STUDY_DEFAULT,
	STUDY_NONE,
	STUDY_PARTITION,
	STUDY_ATP,
	STUDY_A2TP,
	STUDY_DSA,
	STUDY_POLICIES
};

/* A policy, as settings of the core. */
struct study_settings {
	const char *name, *summary;
	bool merges; /* there are switch endpoints */
	bool partitioned; /* equal shares of the slots, and windows that fit */
	bool two_windows; /* if not, collisions shrink no window */
	bool preempts; /* if not, every priority is capped at 0 */
	bool dsa_priorities; /* for jobs that name none */
};

extern const struct study_settings study_policies[STUDY_POLICIES];

#endif /* INA_SIM_CONFIG_POLICY_H */
