/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The plans that this inad holds. A file beside its Unix socket keeps them across a
 * restart.
 */
#ifndef INA_INAD_JOINS_PLANS_H
#define INA_INAD_JOINS_PLANS_H

#include "plan.h"

#define PLANS_MAX 256

/* The plans in force here, oldest first. */
TAILQ_HEAD(plan_list, plan);
extern struct plan_list plans;

const struct plan *plans_find(u64 id);
json_t *plan_id_json(u64 id);
json_t *plans_report(void);
int plans_apply(json_t *documents, char error[INA_ERROR_BYTES]);
u32 plans_withdraw(json_t *hosts);
void plans_start(void);

#endif /* INA_INAD_JOINS_PLANS_H */
