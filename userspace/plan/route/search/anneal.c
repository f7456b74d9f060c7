// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One round of the search: anneals away the load that does not fit. */
#include <math.h>

#include <plan/route/forest/editor.h>

#include "anneal.h"
#include "moves.h"

/* Costs are in flows. Besides the load too much, each overloaded limit costs: */
#define OVERLOAD_COST 0.2
#define LOAD_COST 0.01 /* any load, so that paths stay short */
#define ENDPOINT_COST 2 /* for each endpoint that a host has too many */
#define HISTORY_STEP 0.2
#define HOT 0.2
#define COLD 0.02

#define STAGES 32 /* of a round, each cooler than the last */

static inline double overload(const struct search *search, u32 limit,
			      double load)
{
	return load - search->model->capacities[limit] * (1 + 1e-10) -
	       search->flow * 1e-10;
}

static inline double penalty(const struct search *search, u32 limit,
			     double load)
{
	double over = overload(search, limit, load);

	return over > 0 ? (1 + search->history[limit]) *
				  (over + OVERLOAD_COST * search->flow) :
			  0;
}

static double cost_of_changes(const struct search *search)
{
	const struct editor *editor = search->editor;
	double cost = 0;

	for (u32 i = 0; i < editor->changed_count; i++) {
		u32 limit = editor->changed[i];
		double load = search->loads[limit];

		cost += penalty(search, limit, load + editor->changes[limit]) -
			penalty(search, limit, load) +
			LOAD_COST * editor->changes[limit];
	}
	return cost / search->flow;
}

static void keep_changes(struct search *search)
{
	struct editor *editor = search->editor;

	for (u32 i = 0; i < editor->changed_count; i++) {
		u32 limit = editor->changed[i];
		double *load = &search->loads[limit];

		search->overloaded -= overload(search, limit, *load) > 0;
		*load += editor->changes[limit];
		search->overloaded += overload(search, limit, *load) > 0;
	}
	editor_keep(editor);
}

static void start_round(struct search *search)
{
	struct model *model = search->model;
	double squares = 0, sum = 0;

	editor_open(search->editor, search->now, search->targets);
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		sum += search->editor->weights[tree];
		squares += pow(search->editor->weights[tree], 2);
	}
	search->flow = squares / sum;
	search->overloaded = 0;
	memset(search->loads, 0, model->limit_count * sizeof(double));
	keep_changes(search);
}

static double column_weight(const struct search *search, u32 tree)
{
	return search->targets[search->model->trees[tree].job] /
	       model_job_of(search->model, tree)->columns;
}

/* Returns the tree that takes some of @tree's columns, which may be itself. */
static u32 move_share(struct search *search, u32 tree)
{
	struct model *model = search->model;
	const struct model_job *job = model_job_of(model, tree);
	u32 other =
		job->first_tree + model_random_below(model, job->tree_count);
	int columns = ceil(
		pow(2 * search->now->columns[tree], model_random(model)) / 2);

	if (other != tree) {
		editor_give(search->editor, tree, -columns,
			    column_weight(search, tree));
		editor_give(search->editor, other, columns,
			    column_weight(search, tree));
	}
	return other;
}

static void note_share(struct search *search, u32 tree)
{
	search->editor->weights[tree] =
		column_weight(search, tree) * search->now->columns[tree];
}

/* A @temperature of zero takes only what overloads nothing. */
static void step(struct search *search, double temperature)
{
	struct editor *editor = search->editor;
	struct model *model = search->model;
	u32 tree = model_random_below(model, model->tree_count), other = tree;
	int excess = editor->excess;
	bool moved;
	double cost;

	model->work += 8;
	if (!search->now->columns[tree])
		return;
	if (search->goal->sharing && temperature &&
	    !model_random_below(model, 4 + model->trees[tree].senders)) {
		other = move_share(search, tree);
		moved = other != tree;
	} else {
		moved = move_at_random(editor, tree, search->goal->merging);
	}
	cost = moved ? cost_of_changes(search) +
			       ENDPOINT_COST * (editor->excess - excess) :
		       INFINITY;
	if (cost > 12 * temperature - 1e-9 ||
	    (cost > 0 && cost > -temperature * log(model_random(model)))) {
		editor_undo(editor);
		return;
	}
	keep_changes(search);
	note_share(search, tree);
	note_share(search, other);
}

/* A limit that stays overloaded costs ever more, until load moves elsewhere. */
static void update_history(struct search *search)
{
	for (u32 limit = 0; limit < search->model->limit_count; limit++)
		search->history[limit] =
			overload(search, limit, search->loads[limit]) > 0 ?
				search->history[limit] + HISTORY_STEP :
				search->history[limit] * 0.9;
	search->model->work += search->model->limit_count;
}

bool anneal(struct search *search, u64 work)
{
	struct model *model = search->model;
	double hot = HOT * pow(0.25, model_random(model));

	start_round(search);
	memset(search->history, 0, model->limit_count * sizeof(double));
	for (u32 stage = 0; stage < STAGES && model->work < search->end;
	     stage++) {
		double temperature =
			hot * pow(COLD / hot, stage / (STAGES - 1.0));
		u64 end = model->work + work / STAGES + 1;

		while (model->work < end) {
			if (!search->overloaded && !search->editor->excess)
				return true;
			step(search, temperature);
		}
		update_history(search);
	}
	return false;
}

/*
 * Removes a relay that lies on the network's own route. That changes no load,
 * so no step of the search would do it.
 */
static void drop_relay(struct search *search, u32 tree, u16 peer)
{
	struct editor *editor = search->editor;
	const struct vertex *vertex = &editor_tree(editor, tree)[peer];

	if (!model_may_stop(search->model, tree, peer) || !vertex->flows ||
	    (vertex->merges && vertex->flows > 1))
		return;
	while (vertex->child != NO_PEER)
		editor_move(editor, tree, vertex->child, vertex->parent);
	if (editor->excess || cost_of_changes(search) > 1e-6)
		editor_undo(editor);
	else
		keep_changes(search);
}

void descend(struct search *search, u64 work)
{
	struct model *model = search->model;
	u64 end = model->work + work;

	start_round(search);
	for (u32 limit = 0; limit < model->limit_max; limit++)
		search->history[limit] = 1e6;
	while (model->work < end)
		step(search, 0);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		for (u32 i = 0;
		     search->now->columns[tree] && i < model->endpoint_count;
		     i++)
			drop_relay(search, tree, model->endpoints[i]);
}
