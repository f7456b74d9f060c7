// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Between forests and plans. */
#include <stdlib.h>

#include <plan/route/model/hop.h>

#include "convert.h"
#include "editor.h"
#include "rate.h"
#include "shares.h"

static void write_hop(struct model *model, const struct vertex *vertex,
		      u16 peer, struct route_hop *hop)
{
	const struct route_step *steps = model_steps(model, vertex->parent);
	u32 node = model->peers[peer].node;

	hop->from = node;
	hop->to = model->peers[vertex->parent].node;
	hop->merges = vertex->merges && vertex->flows > 1;
	/*
	 * If the parent is unreachable, the path has only its start, and fails
	 * the check.
	 */
	hop->length = steps[node].distance + 1 ?: 1;
	hop->path = must_alloc(hop->length, sizeof(*hop->path));
	hop->path[0] = node;
	for (u32 i = 1; i < hop->length; i++) {
		node = cluster_other_end(
			&model->cluster->links[steps[node].link], node);
		hop->path[i] = node;
	}
}

/* The workers' hops in rank order, and then the endpoints'. */
static void write_tree(struct model *model, const struct forest *forest,
		       u32 index, struct route_tree *tree)
{
	const struct vertex *vertices = forest_tree(model, forest, index);
	const struct model_job *job = model_job_of(model, index);

	tree->reducer = model->peers[model->trees[index].reducer].node;
	tree->columns = forest->columns[index];
	for (u32 i = 0;
	     tree->columns && i < job->worker_count + model->endpoint_count;
	     i++) {
		bool worker = i < job->worker_count;
		u16 peer = worker ? job->workers[i] :
				    model->endpoints[i - job->worker_count];

		if (vertices[peer].flows &&
		    (worker || model_may_stop(model, index, peer)))
			write_hop(model, &vertices[peer], peer,
				  plan_append(tree->hops, tree->hop_count));
	}
}

struct route_plan *forest_to_plan(struct model *model,
				  const struct route_request *request,
				  const struct forest *forest)
{
	struct route_plan *plan = must_alloc(1, sizeof(*plan));

	plan->routing = model->routing;
	for (u32 j = 0; j < model->job_count; j++) {
		struct route_job *job =
			plan_append(plan->jobs, plan->job_count);

		job->name = plan_strdup(request->jobs[j].name);
		job->gbps = forest->rates[j] * model->unit;
		job->columns = model->jobs[j].columns;
		for (u32 i = 0; i < model->jobs[j].worker_count; i++)
			*plan_append(job->workers, job->worker_count) =
				request->jobs[j].workers[i];
		for (u32 i = 0; i < model->jobs[j].tree_count; i++)
			write_tree(model, forest, model->jobs[j].first_tree + i,
				   plan_append(job->trees, job->tree_count));
	}
	return plan;
}

/*
 * Copies the hops from @peer on, skipping endpoints that are gone, until one
 * joins the tree.
 */
static void read_path(struct editor *editor, u32 index,
		      const struct route_tree *tree, u16 peer)
{
	struct model *model = editor->model;
	const struct vertex *vertices = editor_tree(editor, index);
	const struct route_hop *hop =
		route_hop_from(tree, model->peers[peer].node);

	for (u32 i = 0; hop && i < tree->hop_count; i++) {
		u16 next = model->peer_of[hop->to];
		bool placed;

		hop = route_hop_from(tree, hop->to);
		if (!hop || !model_may_stop(model, index, next))
			continue;
		placed = vertices[next].flows;
		for (u16 above = next; placed && above != NO_PEER;
		     above = vertices[above].parent)
			if (above == peer)
				return;
		if (!placed)
			editor_place(editor, index, next,
				     model->trees[index].reducer, hop->merges);
		editor_move(editor, index, peer, next);
		editor_keep(editor);
		if (placed)
			return;
		peer = next;
	}
}

static bool same_reducers(const struct model *model,
			  const struct route_plan *plan)
{
	if (plan->job_count != model->job_count)
		return false;
	for (u32 i = 0; i < model->tree_count; i++) {
		const struct route_job *old = &plan->jobs[model->trees[i].job];
		const struct model_job *job = model_job_of(model, i);

		if (old->tree_count != job->tree_count ||
		    old->trees[i - job->first_tree].reducer !=
			    model->peers[model->trees[i].reducer].node)
			return false;
	}
	return true;
}

static const struct route_tree *tree_in(const struct model *model,
					const struct route_plan *plan, u32 tree)
{
	return &plan->jobs[model->trees[tree].job]
			.trees[tree - model_job_of(model, tree)->first_tree];
}

bool forest_from_plan(struct editor *editor, const struct route_plan *plan,
		      struct forest *forest)
{
	struct model *model = editor->model;
	double *shares;

	if (!same_reducers(model, plan))
		return false;
	shares = must_alloc(model->tree_count, sizeof(*shares));
	for (u32 tree = 0; tree < model->tree_count; tree++)
		shares[tree] = tree_in(model, plan, tree)->columns;
	forest_reset(model, forest);
	shares_round(model, shares, forest);
	free(shares);
	editor_open(editor, forest, forest->rates);
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		const struct model_job *job = model_job_of(model, tree);

		for (u32 i = 0; forest->columns[tree] && i < job->worker_count;
		     i++)
			if (job->workers[i] != model->trees[tree].reducer)
				read_path(editor, tree,
					  tree_in(model, plan, tree),
					  job->workers[i]);
	}
	editor_rate(editor, forest);
	return true;
}
