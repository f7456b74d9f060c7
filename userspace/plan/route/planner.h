/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina route plans the reducers' shares, the merge points and the paths of jobs.
 * plan.h is the result, and network.h the network's own routes, which a plan
 * cannot change.
 *
 * planner.c turns a request into a model (model/), and computes upper bounds
 * (bound/). It builds first solutions (first_fit.c, balance/, inart/), each a
 * forest of one tree for each reducer (forest/), and improves the best by local
 * search (search/). check/ verifies the answer independently, and report.c
 * prints it. lp.c is the interface to the LP solver.
 *
 * May use: plan/cluster.
 */
#ifndef INA_PLAN_ROUTE_PLANNER_H
#define INA_PLAN_ROUTE_PLANNER_H

#include "request.h"

/* Each rate is that of the slowest job. */
struct route_answer {
	struct route_plan *plan; /* it has passed route_check() */
	double gbps;
	double bound_gbps; /* no plan is faster */
	/* Each method's rate; NAN where the problem is too large for it. */
	double method_gbps[ROUTE_METHODS];
	bool runnable[ROUTE_METHODS]; /* no host has too many endpoints */
	/* Under ROUTE_FIXED, some hop has several shortest paths. */
	bool guessed;
};

/**
 * route_solve() - plan the routes of some jobs
 * @cluster: a finished cluster
 * @request: the jobs and the options
 * @answer: gets the plan, which the caller frees, and the rates
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL if the request has no answer, or another error if the solver
 * is missing or fails.
 */
int route_solve(const struct cluster *cluster,
		const struct route_request *request,
		struct route_answer *answer, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_ROUTE_PLANNER_H */
