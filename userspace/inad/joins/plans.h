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

/**
 * plans_find() - find a plan in force
 * @id: may be 0, which no plan has
 *
 * Return: the plan, or NULL.
 */
const struct plan *plans_find(u64 id);

/**
 * plan_id_json() - format a plan's id
 * @id: 0 for no plan
 *
 * Return: a hexadecimal string, or JSON null for 0.
 */
json_t *plan_id_json(u64 id);

/**
 * plans_report() - list the plans in force, for the status request
 *
 * Return: a new JSON array.
 */
json_t *plans_report(void);

/**
 * plans_apply() - put plans in force, in place of any that share a host with them
 * @documents: a JSON array; either all are applied or none
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int plans_apply(json_t *documents, char error[INA_ERROR_BYTES]);

/**
 * plans_withdraw() - remove the plans that contain any of some hosts
 * @hosts: a JSON array of addresses
 *
 * Return: how many were removed.
 */
u32 plans_withdraw(json_t *hosts);

/**
 * plans_start() - load the plans that an earlier inad saved
 */
void plans_start(void);

#endif /* INA_INAD_JOINS_PLANS_H */
