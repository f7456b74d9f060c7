// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The route planner as a library, against exhaustive search and the checker. */
#include <errno.h>
#include <math.h>

#include <plan/route/check/check.h>
#include <plan/route/lp.h>
#include <plan/route/balance/balance.h>
#include <plan/route/bound/bound.h>
#include <plan/route/forest/convert.h>
#include <plan/route/forest/editor.h>
#include <plan/route/model/build.h>

#include <kselftest_harness.h>

#include "../../bench/route/cases.h"

#define SMALL_CASES 10
#define BOUND_CASES 8
#define IRREGULAR_CASES 100
#define PATIENCE 300

static char error[PLAN_ERROR_BYTES];

FIXTURE(route)
{
	struct route_case *problem;
	struct route_answer first, second;
};

FIXTURE_SETUP(route)
{
	if (lp_load(error))
		SKIP(return, "%s", error);
}

FIXTURE_TEARDOWN(route)
{
	route_plan_free(self->first.plan);
	route_plan_free(self->second.plan);
	if (self->problem)
		route_case_free(self->problem);
}

static int solve(const struct route_case *problem, struct route_answer *answer)
{
	int err;

	route_plan_free(answer->plan);
	err = route_solve(problem->cluster, &problem->request, answer, error);
	if (err)
		printf("# %s\n", error);
	return err;
}

static bool same_plans(const struct cluster *cluster,
		       const struct route_plan *a, const struct route_plan *b)
{
	json_t *left = route_plan_to_json(cluster, a);
	json_t *right = route_plan_to_json(cluster, b);
	bool same = json_equal(left, right);

	json_decref(left);
	json_decref(right);
	return same;
}

TEST_F_TIMEOUT(route, optimum_lies_between_rate_and_bound, PATIENCE)
{
	for (u32 seed = 0; seed < SMALL_CASES; seed++) {
		struct route_case *problem = route_case_small(seed);
		double best = route_exhaustive(problem);
		struct route_answer *answer = &self->first;

		ASSERT_EQ(0, solve(problem, answer));
		TH_LOG("case %u: rate %g, optimum %g, bound %g", seed,
		       answer->gbps, best, answer->bound_gbps);
		EXPECT_TRUE(answer->gbps >= 0.98 * best);
		EXPECT_TRUE(answer->gbps <= best * (1 + 1e-4));
		EXPECT_TRUE(answer->bound_gbps >= best * (1 - 1e-6));
		route_case_free(problem);
	}
}

/* Odd seeds are leaf-spines, on which links carry the same hops. */
TEST_F_TIMEOUT(route, no_plan_passes_the_bound_by_cuts, PATIENCE)
{
	u32 tight = 0;

	for (u32 i = 0; i < BOUND_CASES; i++) {
		u32 seed = 2 * (SMALL_CASES + i) + 1;
		struct route_case *problem = route_case_small(seed);
		struct model *model =
			model_new(problem->cluster, &problem->request);
		double bound = bound_by_cuts(model) * model->unit;
		double best = route_exhaustive(problem);

		TH_LOG("case %u: optimum %g, bound %g", seed, best, bound);
		EXPECT_TRUE(bound >= best * (1 - 1e-6));
		tight += bound <= best * 1.001;
		model_free(model);
		route_case_free(problem);
	}
	EXPECT_GE(tight, 2);
}

/* Two jobs share hosts, and the ranks of one may merge for the other. */
TEST_F_TIMEOUT(route, grown_trees_pass_the_checker, PATIENCE)
{
	for (u32 seed = 0; seed < IRREGULAR_CASES; seed++) {
		struct route_case *problem = route_case_irregular(seed);
		struct route_demand jobs[] = { problem->job,
					       { "other", problem->hosts + 6,
						 NULL, 5, 0 } };
		struct route_request request = {
			.jobs = jobs,
			.job_count = 1 + seed % 2,
			.routing = problem->request.routing
		};
		struct model *model = model_new(problem->cluster, &request);
		struct balance_goal goal = { bound_by_cuts(model), 1, true,
					     true };
		struct editor *editor = editor_new(model);
		struct forest *forest = forest_new(model);
		struct route_plan *plan;
		double rate;

		balance(editor, forest, &goal);
		rate = forest_slowest(model, forest);
		plan = forest_to_plan(model, &request, forest);
		EXPECT_EQ(0, route_check(problem->cluster, plan, NULL, error))
		TH_LOG("case %u: %s", seed, error);
		EXPECT_TRUE(rate > 0 && rate <= goal.bound * (1 + 1e-6))
		TH_LOG("case %u: rate %g, bound %g", seed, rate, goal.bound);
		route_plan_free(plan);
		forest_free(forest);
		editor_free(editor);
		model_free(model);
		route_case_free(problem);
	}
}

TEST_F_TIMEOUT(route, fat_tree_is_near_its_bound, PATIENCE)
{
	struct route_answer *answer = &self->first;

	self->problem = route_case_fat_tree(6, 50, 4, true, 1);
	ASSERT_EQ(0, solve(self->problem, answer));
	EXPECT_TRUE(answer->gbps >= 0.85 * answer->bound_gbps);
	EXPECT_TRUE(answer->gbps <= answer->bound_gbps);
	for (u32 i = 0; i < ROUTE_METHODS; i++)
		EXPECT_TRUE(answer->gbps >= answer->method_gbps[i]);

	/* Its rate does not rest on the network's choice of paths. */
	for (u32 routing = ROUTE_ANY; routing <= ROUTE_ECMP; routing++) {
		answer->plan->routing = routing;
		EXPECT_EQ(0, route_check(self->problem->cluster, answer->plan,
					 NULL, error));
	}
}

TEST_F_TIMEOUT(route, previous_plan_stays_unless_beaten, PATIENCE)
{
	struct route_case *problem = self->problem = route_case_paper();
	struct cluster *cluster = problem->cluster;
	const struct route_job *before, *after;

	ASSERT_EQ(0, solve(problem, &self->first));
	problem->request.previous = self->first.plan;
	problem->request.seed++;
	ASSERT_EQ(0, solve(problem, &self->second));
	EXPECT_TRUE(same_plans(cluster, self->first.plan, self->second.plan));

	cluster->nodes[cluster_find(cluster, "v1")].aggregate_gbps = 0;
	EXPECT_EQ(-EINVAL, route_check(cluster, self->first.plan, NULL, error));
	problem->request.keep_shares = true;
	ASSERT_EQ(0, solve(problem, &self->second));
	before = self->first.plan->jobs;
	after = self->second.plan->jobs;
	EXPECT_EQ(before->trees[0].columns, after->trees[0].columns);
	EXPECT_TRUE(after->gbps < before->gbps);
	EXPECT_TRUE(after->gbps > 4.0 / 3);
}

TEST_HARNESS_MAIN
