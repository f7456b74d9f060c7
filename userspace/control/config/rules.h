/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * This machine's rules for tenancy. A job picks its own number, so a rule that
 * names a number always names a user too. See docs/reference/tenancy.md.
 */
#ifndef INAD_RULES_H
#define INAD_RULES_H

#include "control/tenancy.h"

#define RULES_MAX 1024

/* A narrower one comes later, and wins. */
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

/* Adds the rule that a section's @heading begins. -ENOENT if it is no rule's. */
int rules_begin(struct rules *rules, const char *heading,
		char error[INA_ERROR_BYTES]);

/* An operator's request, which lasts until @reset or inad's end. 0 or -ENOSPC. */
int rules_request(u32 uid, u32 job, bool reset, const struct tenancy *tenancy);

/* Overlays @tenancy with the config's rules and the requests for this job. */
void rules_apply(struct rules *rules, struct tenancy *tenancy, u32 uid, u32 job);

#endif /* INAD_RULES_H */
