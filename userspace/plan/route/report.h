/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A plan and its loads, as text and JSON. */
#ifndef INA_PLAN_ROUTE_REPORT_H
#define INA_PLAN_ROUTE_REPORT_H

#include <stdio.h>

#include "plan/route/check/check.h"
#include "planner.h"

struct route_report {
	const struct cluster *cluster;
	const struct route_plan *plan;
	struct route_loads loads;
	/* Both NULL for a stored plan. */
	const struct route_request *request;
	const struct route_answer *answer;
};

/**
 * route_report_json() - describe a plan's rate, bottleneck and loads
 * @report: the plan and its loads
 *
 * Return: a new document. If the report has an answer, this is also the plan's
 * file.
 */
json_t *route_report_json(const struct route_report *report);

/**
 * route_report_print() - print a plan's rate and limits, and with an answer its
 *   trees
 * @out: where to write
 * @report: the plan and its loads
 */
void route_report_print(FILE *out, const struct route_report *report);

/**
 * route_report_gbps() - get a plan's rate
 * @report: the plan and its loads
 *
 * Return: that of its slowest job.
 */
double route_report_gbps(const struct route_report *report);

/**
 * route_report_bottleneck() - find the limit that holds a job back
 * @report: the plan and its loads
 * @job: its index, or CLUSTER_NONE for the slowest
 *
 * Return: one of the report's loads.
 */
const struct route_limit *
route_report_bottleneck(const struct route_report *report, u32 job);

#endif /* INA_PLAN_ROUTE_REPORT_H */
