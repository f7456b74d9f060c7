/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/rollout puts a route plan into force. translate.h converts it to
 * inad's form, and this header sends it to the nodes, or withdraws it. For
 * --watch, monitor.h polls the nodes' link counters, and watch.h plans again
 * when they show a failure or a change of load.
 * May use: control, plan, tools/operate/remote.
 */
#ifndef INA_TOOLS_OPERATE_ROLLOUT_ROLLOUT_H
#define INA_TOOLS_OPERATE_ROLLOUT_ROLLOUT_H

#include <plan/route/plan.h>

#include "nodes.h"

/**
 * rollout_apply() - send a plan to the inads of its switches, and then of its
 *	hosts
 * @rollout: the cluster that @plan was made for
 * @plan: is applied even if it overloads the network; the report then says so
 * @error: gets the reason for a failure
 *
 * Return: a report on each node, or NULL if the input is bad and nothing was sent.
 */
json_t *rollout_apply(struct rollout *rollout, const struct route_plan *plan,
		      char error[PLAN_ERROR_BYTES]);

/**
 * rollout_withdraw() - remove plans from hosts, and then from switches
 * @rollout: the cluster
 * @plan: names the hosts whose plans go; NULL for all the cluster's
 * @error: gets the reason for a failure
 *
 * Return: as for rollout_apply().
 */
json_t *rollout_withdraw(struct rollout *rollout, const struct route_plan *plan,
			 char error[PLAN_ERROR_BYTES]);

/**
 * rollout_unknown_endpoint() - look for a live endpoint that the planner did not
 *	know
 * @rollout: the cluster
 * @job: its workers' inads are asked for their endpoints
 *
 * Return: a phrase that names such an endpoint, to be freed, or NULL.
 */
char *rollout_unknown_endpoint(struct rollout *rollout,
			       const struct route_job *job);

/* Whether an inad's @reply lists every plan of rollout_apply()'s @report. */
bool rollout_is_installed(const json_t *report, const json_t *reply);

#endif /* INA_TOOLS_OPERATE_ROLLOUT_ROLLOUT_H */
