// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The passes of rip-up and reroute. Costs start nearly linear, which favours
 * trees that need little in all, and get steeper with each pass, until only the
 * fullest limits count.
 */
#include <math.h>
#include <stdlib.h>

#include <plan/route/forest/editor.h>
#include <plan/route/forest/rate.h>

#include "balance.h"
#include "graph.h"
#include "grow.h"

#define PASSES 10
#define STEEPNESS_FIRST 4.0
#define STEEPNESS_LAST 48.0
#define BATCH_LOAD 0.2 /* in the model's unit */
#define ARCS_PER_PASS 6000000
#define ARCS_LEAST 200 /* for one search */
#define FAN_IN_DOUBLINGS 3
#define SHARE_TRIALS 4 /* for each tree and pass */
/*
 * A prime above ROUTE_REDUCERS_MAX: stepping by it visits all trees, in a
 * scattered order.
 */
#define STRIDE 1031

/* A tree that has a share at the start. It may lose that, and win it back. */
struct member {
	u32 tree, columns, fan_in;
	struct stop *stops; /* by peer */
};

struct passes {
	struct balancer balancer;
	struct editor *editor;
	struct model *model;
	struct member *members;
	u32 member_count, arcs;
	struct stop *spare;
};

static double column_weight(const struct passes *passes,
			    const struct member *member)
{
	return passes->balancer.costs.rate /
	       model_job_of(passes->model, member->tree)->columns;
}

/* Adds a tree's loads, with @weight for one flow. Returns their cost. */
static double weigh(struct passes *passes, const struct stop *stops,
		    double weight)
{
	struct costs *costs = &passes->balancer.costs;
	double sum = 0;

	for (u32 peer = 0; weight && peer < passes->model->peer_count; peer++) {
		const struct stop *stop = &stops[peer];

		if (!stop->flows)
			continue;
		if (stop->merges)
			sum += cost_add(costs_merging(costs, peer),
					stop->flows * weight);
		sum += costs_add_hop(costs, peer, stop->parent,
				     (stop->merges ? 1 : stop->flows) * weight);
	}
	return sum;
}

static double weigh_columns(struct passes *passes, const struct member *member,
			    int columns)
{
	return weigh(passes, member->stops,
		     columns * column_weight(passes, member));
}

/*
 * Rebuilds a tree, and keeps the old one if that is cheaper. A tree without a
 * share is built as if it had one column.
 */
static void regrow(struct passes *passes, struct member *member, bool first)
{
	double weight = (member->columns ?: 1) * column_weight(passes, member);
	struct growth growth = {
		.tree = member->tree,
		.weight = weight,
		.batch = fmin(ceil(BATCH_LOAD / weight), ROUTE_WORKERS_MAX),
		.fan_in = member->fan_in,
		.arcs = passes->arcs,
	};
	struct stop *grown = passes->spare;
	double old = first || !member->columns ?
			     INFINITY :
			     -weigh(passes, member->stops, -weight);

	if (grow_tree(&passes->balancer, &growth, grown) > old) {
		weigh(passes, grown, -weight);
		weigh(passes, member->stops, weight);
		member->fan_in = 1 << model_random_below(passes->model,
							 FAN_IN_DOUBLINGS + 1);
		return;
	}
	passes->spare = member->stops;
	member->stops = grown;
	if (!member->columns)
		weigh(passes, grown, -weight);
}

static double give(struct passes *passes, struct member *from,
		   struct member *to, int columns)
{
	double cost = weigh_columns(passes, from, -columns);

	from->columns -= columns;
	to->columns += columns;
	return cost + weigh_columns(passes, to, columns);
}

/*
 * Offers columns of each tree in turn to a random other. One that takes them at
 * a lower cost gets the next offer too, so shares can gather on few reducers.
 */
static void move_shares(struct passes *passes)
{
	struct model *model = passes->model;
	u32 count = passes->member_count;
	struct member *to = NULL;

	for (u32 i = 0; i < SHARE_TRIALS * count; i++) {
		struct member *from = &passes->members[i * STRIDE % count];
		int columns;

		if (!from->columns)
			continue;
		columns = ceil(pow(2 * from->columns, model_random(model)) / 2);
		to = to ?: &passes->members[model_random_below(model, count)];
		if (from == to || model->trees[from->tree].job !=
					  model->trees[to->tree].job) {
			to = NULL;
		} else if (give(passes, from, to, columns) >= 0) {
			give(passes, to, from, columns);
			to = NULL;
		}
	}
}

static void run_pass(struct passes *passes, bool first, bool sharing)
{
	costs_clear(&passes->balancer.costs);
	for (u32 i = 0; i < passes->member_count; i++)
		weigh_columns(passes, &passes->members[i],
			      passes->members[i].columns);
	for (u32 i = 0; i < passes->member_count; i++)
		regrow(passes,
		       &passes->members[i * STRIDE % passes->member_count],
		       first);
	if (sharing)
		move_shares(passes);
}

static void write_tree(struct passes *passes, const struct member *member)
{
	const struct stop *stops = member->stops;
	struct editor *editor = passes->editor;
	struct model *model = passes->model;
	u32 tree = member->tree;

	for (u32 peer = 0; peer < model->peer_count; peer++)
		if (stops[peer].flows && model_may_stop(model, tree, peer))
			editor_place(editor, tree, peer, stops[peer].parent,
				     stops[peer].merges);
	for (u32 peer = 0; peer < model->peer_count; peer++)
		if (stops[peer].flows && !model_may_stop(model, tree, peer))
			editor_move(editor, tree, peer, stops[peer].parent);
	editor_keep(editor);
	editor->forest->columns[tree] = member->columns;
}

static void write_forest(struct passes *passes, struct forest *forest)
{
	forest_reset(passes->model, forest);
	memset(forest->columns, 0, passes->model->tree_count * sizeof(u16));
	editor_open(passes->editor, forest, forest->rates);
	for (u32 i = 0; i < passes->member_count; i++)
		write_tree(passes, &passes->members[i]);
	editor_rate(passes->editor, forest);
}

/* Each pass counts loads at the rate that the last one reached. */
static void run_passes(struct passes *passes, struct forest *forest,
		       const struct balance_goal *goal)
{
	struct costs *costs = &passes->balancer.costs;
	u32 count = PASSES * goal->effort;
	double best = 0;

	costs->rate = goal->bound;
	for (u32 pass = 0; pass < count && best < goal->bound * (1 - 1e-7);
	     pass++) {
		costs->steepness =
			STEEPNESS_FIRST * pow(STEEPNESS_LAST / STEEPNESS_FIRST,
					      pass / (count - 1.0));
		run_pass(passes, !pass, goal->sharing);
		costs->rate =
			fmin(costs->rate / costs_fullest(costs), goal->bound);
		if (costs->rate > best)
			write_forest(passes, forest);
		best = fmax(best, costs->rate);
		/* A link without capacity would take the rate to zero. */
		costs->rate = fmax(costs->rate, goal->bound * 1e-6);
	}
}

static void add_members(struct passes *passes, const struct forest *forest)
{
	const struct model *model = passes->model;
	u32 searches = 0;

	for (u32 tree = 0; tree < model->tree_count; tree++) {
		if (!forest->columns[tree])
			continue;
		*plan_append(passes->members, passes->member_count) =
			(struct member){ tree, forest->columns[tree], 1,
					 must_alloc(model->peer_count,
						    sizeof(struct stop)) };
		searches +=
			passes->balancer.graph->racks[model->trees[tree].job]
				.count;
	}
	passes->arcs = ina_max(ARCS_PER_PASS / (searches ?: 1), ARCS_LEAST);
}

void balance(struct editor *editor, struct forest *forest,
	     const struct balance_goal *goal)
{
	struct model *model = editor->model;
	struct passes passes = {
		.balancer.graph = graph_new(model),
		.balancer.costs.model = model,
		.balancer.costs.limits =
			must_alloc(model->limit_max, sizeof(struct cost)),
		.balancer.merging = goal->merging,
		.editor = editor,
		.model = model,
		.spare = must_alloc(model->peer_count, sizeof(struct stop)),
	};

	add_members(&passes, forest);
	run_passes(&passes, forest, goal);
	for (u32 i = 0; i < passes.member_count; i++)
		free(passes.members[i].stops);
	free(passes.members);
	free(passes.spare);
	free(passes.balancer.costs.limits);
	graph_free(model, passes.balancer.graph);
}
