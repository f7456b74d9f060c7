/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * This machine's rules for tenancy. A job picks its own number, so a rule that
 * names a number always names a user too. See docs/reference/tenancy.md.
 */
#ifndef INA_CONTROL_CONFIG_RULES_H
#define INA_CONTROL_CONFIG_RULES_H

#include "control/tenancy.h"

#define RULES_MAX 1024

/* From the widest to the narrowest. A narrower rule overrides a wider one. */
enum rule_scope {
	RULE_ALL,
	RULE_USER,
	RULE_JOB
};

struct rule {
	enum rule_scope scope;
	u32 uid, job; /* 0 where the scope has none */
	struct tenancy tenancy;
};

struct rules {
	u32 count;
	struct rule rule[RULES_MAX];
};

/* Adds the rule that a section's @heading begins. -ENOENT if it is another heading. */
int rules_begin(struct rules *rules, const char *heading,
		char error[INA_ERROR_BYTES]);

/**
 * rules_request() - store an operator's rule for one job, until inad ends
 * @uid: the job's user
 * @job: its number
 * @reset: forget what was requested for it before
 * @tenancy: the keys to set
 *
 * Return: 0 or -ENOSPC.
 */
int rules_request(u32 uid, u32 job, bool reset, const struct tenancy *tenancy);

/**
 * rules_apply() - apply the rules that match a job, and then the operators' requests
 * @rules: from the config
 * @tenancy: their keys override its own
 * @uid: the job's user
 * @job: its number
 */
void rules_apply(struct rules *rules, struct tenancy *tenancy, u32 uid,
		 u32 job);

#endif /* INA_CONTROL_CONFIG_RULES_H */
