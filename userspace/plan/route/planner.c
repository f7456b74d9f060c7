// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs the bounds, the baselines and the search, and has the answer checked. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "balance/balance.h"
#include "bound/bound.h"
#include "plan/route/check/check.h"
#include "first_fit.h"
#include "forest/convert.h"
#include "forest/editor.h"
#include "forest/endpoints.h"
#include "forest/rate.h"
#include "inart/inart.h"
#include "lp.h"
#include "model/build.h"
#include "model/hop.h"
#include "planner.h"
#include "refuse.h"
#include "search/search.h"

#define ROUNDINGS_MAX 32
/* The search's steps: so many for each flow, between a floor and a cap. */
#define WORK_PER_FLOW 300000
#define WORK_LEAST 12000000
/* Past 64 ranks the cap rises with each rank, unless there are more trees than this. */
#define WORK_TREES_MAX 64
#define WORK_CAP 24000000
#define WORK_PER_RANK 400000
#define WORK_MAX 200000000
#define BASELINE_WORK_PART 12

const char *const route_method_names[] = { "ina", "lbmm", "atp", "inart",
					   NULL };

struct planner {
	const struct route_request *request;
	struct model *model;
	struct editor *editor;
	struct forest *forests[ROUTE_METHODS], *trial;
	struct relaxation *relaxation;
	double bound;
	char *error;
};

static u64 work_for(const struct planner *planner)
{
	u64 flows = planner->model->flow_count;
	u64 ranks = planner->model->tree_count > WORK_TREES_MAX ?
			    64 :
			    ina_max(planner->model->rank_count, 64);
	u64 cap = ina_min(WORK_CAP + WORK_PER_RANK * (ranks - 64), WORK_MAX);

	return ina_min(ina_max(flows * WORK_PER_FLOW, WORK_LEAST), cap) *
	       (planner->request->effort ?: 1);
}

static void run_balance(struct planner *planner, struct forest *forest,
			bool merging, bool sharing)
{
	struct balance_goal goal = { planner->bound,
				     planner->request->effort ?: 1, merging,
				     sharing };

	balance(planner->editor, forest, &goal);
}

static void keep_better(struct planner *planner, enum route_method method)
{
	if (!forest_beats(planner->model, planner->forests[method],
			  planner->trial))
		forest_copy(planner->model, planner->forests[method],
			    planner->trial);
}

static void run_lbmm(struct planner *planner)
{
	struct search_goal goal = { .bound = planner->bound,
				    .work = work_for(planner) /
					    BASELINE_WORK_PART,
				    .merging = MERGE_NEVER,
				    .sharing = true };

	editor_rate(planner->editor, planner->forests[ROUTE_LBMM]);
	run_balance(planner, planner->trial, false, true);
	keep_better(planner, ROUTE_LBMM);
	search(planner->editor, planner->forests[ROUTE_LBMM], &goal);
}

/* The best of many roundings, and then a search among InArt's own choices. */
static void run_inart(struct planner *planner)
{
	struct model *model = planner->model;
	u32 roundings = ina_min(ROUNDINGS_MAX, 1 + 10000 / model->flow_count);
	struct search_goal goal = { .bound = planner->bound,
				    .work = work_for(planner) /
					    BASELINE_WORK_PART,
				    .merging = MERGE_ONCE,
				    .sharing = true };

	inart_share(model, planner->trial);
	planner->relaxation = inart_relax(model, planner->trial);
	if (!planner->relaxation)
		return;
	while (roundings--) {
		inart_round(planner->editor, planner->relaxation,
			    planner->trial);
		keep_better(planner, ROUTE_INART);
	}
	goal.relaxation = planner->relaxation;
	search(planner->editor, planner->forests[ROUTE_INART], &goal);
}

static void run_baselines(struct planner *planner)
{
	run_lbmm(planner);
	first_fit(planner->editor, planner->forests[ROUTE_ATP], false,
		  planner->bound);
	run_inart(planner);
}

/* Keeps @forest as ina's if it is the best so far, repairing it first if need be. */
static void offer(struct planner *planner, const struct forest *forest)
{
	struct forest *best = planner->forests[ROUTE_INA];

	if (!forest->fits && forest_beats(planner->model, forest, best)) {
		if (forest != planner->trial)
			forest_copy(planner->model, planner->trial, forest);
		limit_endpoints(planner->editor, planner->trial);
		forest = planner->trial;
	}
	if (forest->fits &&
	    (!best->fits || forest_beats(planner->model, forest, best)))
		forest_copy(planner->model, best, forest);
}

/* Offers forests that are built from the shares of @shares, or from equal ones. */
static void offer_built(struct planner *planner, const struct forest *shares)
{
	struct model *model = planner->model;

	for (u32 balanced = 0; balanced < 2; balanced++) {
		forest_reset(model, planner->trial);
		if (shares)
			memcpy(planner->trial->columns, shares->columns,
			       model->tree_count * sizeof(u16));
		if (balanced)
			run_balance(planner, planner->trial, true, !shares);
		else
			first_fit(planner->editor, planner->trial, true,
				  planner->bound);
		offer(planner, planner->trial);
	}
}

static void run_search(struct planner *planner)
{
	const struct route_request *request = planner->request;
	struct model *model = planner->model;
	struct forest *best = planner->forests[ROUTE_INA];
	struct forest *old = forest_new(model);
	bool known = request->previous &&
		     forest_from_plan(planner->editor, request->previous, old);
	struct search_goal goal = { .bound = planner->bound,
				    .work = work_for(planner),
				    .merging = MERGE_ANYWHERE,
				    .sharing = !known ||
					       !request->keep_shares };

	offer(planner, old);
	if (goal.sharing) {
		goal.relaxation = planner->relaxation;
		/* The search keeps the best start, so it is never behind these. */
		for (u32 method = ROUTE_LBMM; method < ROUTE_METHODS; method++)
			offer(planner, planner->forests[method]);
	}
	offer_built(planner, goal.sharing ? NULL : old);
	search(planner->editor, best, &goal);
	if (old->fits && !forest_beats(model, best, old))
		forest_copy(model, best, old);
	forest_free(old);
}

static int explain_zero(struct planner *planner, struct route_plan *plan)
{
	const struct cluster *cluster = planner->model->cluster;
	struct route_loads loads;
	char *name;

	for (u32 i = 0; i < plan->job_count; i++)
		plan->jobs[i].gbps = 1;
	route_check(cluster, plan, &loads, planner->error);
	if (!loads.count)
		return -EINVAL;
	name = route_limit_name(cluster, loads.limits);
	plan_explain(
		planner->error, 0,
		"the rate is zero: the %s has no capacity left, and the job cannot go around it; check its rate and background load",
		name);
	free(name);
	free(loads.limits);
	return -EINVAL;
}

/* A baseline's rate counts even if ina's hosts could not follow its plan. */
static int check_plan(struct planner *planner, enum route_method method,
		      struct route_plan *plan)
{
	const struct forest *forest = planner->forests[method];
	bool chosen = method == planner->request->method;
	struct model *model = planner->model;
	char reason[PLAN_ERROR_BYTES];
	int err;

	if (!forest_slowest(model, forest))
		return chosen ? explain_zero(planner, plan) : 0;
	for (u32 i = 0; chosen && i < model->job_count; i++)
		if (forest->rates[i] >= model->ceiling)
			return plan_explain(
				planner->error, -EINVAL,
				"nothing limits the rate of job '%s'; give the links rates, in the cluster file or with --host-gbps",
				plan->jobs[i].name);
	err = route_check(model->cluster, plan, NULL, reason);
	if (!err || (err == -E2BIG && !chosen))
		return 0;
	return plan_explain(planner->error, -EPROTO,
			    "the plan of %s fails its check: %s",
			    route_method_names[method], reason);
}

static int check_plans(struct planner *planner, struct route_plan **chosen)
{
	int err = 0;

	for (u32 method = 0; !err && method < ROUTE_METHODS; method++) {
		struct route_plan *plan =
			forest_to_plan(planner->model, planner->request,
				       planner->forests[method]);

		err = check_plan(planner, method, plan);
		if (method == planner->request->method)
			*chosen = plan;
		else
			route_plan_free(plan);
	}
	if (err) {
		route_plan_free(*chosen);
		*chosen = NULL;
	}
	return err;
}

static bool guesses(struct model *model, const struct route_plan *plan)
{
	for (u32 i = 0; plan->routing == ROUTE_FIXED && i < model->tree_count;
	     i++) {
		const struct route_tree *tree =
			&plan->jobs[model->trees[i].job]
				 .trees[i - model_job_of(model, i)->first_tree];

		for (u32 k = 0; k < tree->hop_count; k++) {
			u16 to = model->peer_of[tree->hops[k].to];

			if (model_has_ties(model,
					   model->peer_of[tree->hops[k].from],
					   to))
				return true;
		}
	}
	return false;
}

static int write_answer(struct planner *planner, struct route_answer *answer)
{
	enum route_method method = planner->request->method;
	struct model *model = planner->model;
	int err;

	for (u32 i = 0; i < ROUTE_METHODS; i++) {
		answer->method_gbps[i] =
			forest_slowest(model, planner->forests[i]) *
			model->unit;
		answer->runnable[i] = planner->forests[i]->fits;
	}
	if (!planner->relaxation)
		answer->method_gbps[ROUTE_INART] = NAN;
	answer->gbps = answer->method_gbps[method];
	if (isnan(answer->gbps))
		return plan_explain(
			planner->error, -EINVAL,
			"InArt's program is too large for these jobs; name fewer reducers");
	answer->bound_gbps = planner->bound < model->ceiling * (1 - 1e-6) ?
				     planner->bound * model->unit :
				     INFINITY;
	/* The solver's tolerance. */
	if (fabs(answer->bound_gbps - answer->gbps) < 1e-6 * answer->gbps)
		answer->bound_gbps = answer->gbps;
	err = check_plans(planner, &answer->plan);
	answer->guessed = !err && guesses(model, answer->plan);
	return err;
}

static int run(struct planner *planner, struct route_answer *answer)
{
	struct model *model = planner->model;
	int err;

	planner->editor = editor_new(model);
	planner->trial = forest_new(model);
	for (u32 i = 0; i < ROUTE_METHODS; i++)
		planner->forests[i] = forest_new(model);
	planner->bound = bound_by_whole_flows(
		model, fmin(bound_by_cuts(model), bound_by_flows(model)));
	if (planner->bound > 0) {
		run_baselines(planner);
		run_search(planner);
	}
	err = write_answer(planner, answer);
	for (u32 i = 0; i < ROUTE_METHODS; i++)
		forest_free(planner->forests[i]);
	forest_free(planner->trial);
	inart_free(planner->relaxation);
	editor_free(planner->editor);
	return err;
}

int route_solve(const struct cluster *cluster,
		const struct route_request *request,
		struct route_answer *answer, char error[PLAN_ERROR_BYTES])
{
	struct planner planner = { .request = request, .error = error };
	int err = refuse_sizes(request, error) ?: lp_load(error);

	*answer = (struct route_answer){};
	if (err)
		return err;
	planner.model = model_new(cluster, request);
	err = refuse_cut_off(planner.model, error) ?: run(&planner, answer);
	model_free(planner.model);
	return err;
}
