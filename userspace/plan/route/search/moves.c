// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The local search's random edits to one tree. */
#include <plan/route/forest/editor.h>
#include <plan/route/model/hop.h>
#include <util/macros.h>

#include "moves.h"

struct move {
	struct editor *editor;
	struct model *model;
	const struct vertex *vertices;
	u32 tree;
	u16 root;
	bool merging;
};

static bool one_in(const struct move *move, u32 count)
{
	return !model_random_below(move->model, count);
}

static u16 parent_of(const struct move *move, u16 peer)
{
	return move->vertices[peer].parent;
}

static bool in_tree(const struct move *move, u16 peer)
{
	return peer == move->root || move->vertices[peer].flows;
}

/* Whether @other is on the path from @peer to the reducer. */
static bool passes(const struct move *move, u16 peer, u16 other)
{
	while (peer != NO_PEER && peer != other)
		peer = parent_of(move, peer);
	return peer == other;
}

static u16 any_sender(const struct move *move)
{
	const struct model_job *job = model_job_of(move->model, move->tree);
	u16 peer;

	do
		peer = job->workers[model_random_below(move->model,
						       job->worker_count)];
	while (peer == move->root);
	return peer;
}

/* @peer, or one above it that is not the reducer. */
static u16 climb(const struct move *move, u16 peer)
{
	while (parent_of(move, peer) != move->root && one_in(move, 2))
		peer = parent_of(move, peer);
	return peer;
}

/* The reducer, or an endpoint of the tree. */
static u16 any_parent(const struct move *move)
{
	u16 peer = parent_of(move, any_sender(move));

	while (peer != move->root && one_in(move, 3))
		peer = parent_of(move, peer);
	return peer;
}

/* An endpoint for the hop from @a to @b: on its way, near an end, or any. */
static u16 any_endpoint(const struct move *move, u16 a, u16 b)
{
	struct model *model = move->model;
	u32 kind = model_random_below(model, 4), among = model->endpoint_count;

	if (kind < 2) {
		const struct hop *hop = model_between(model, a, b);

		if (hop->between_count)
			return hop->between[model_random_below(
				model, hop->between_count)];
	}
	if (kind == 3)
		return model->endpoints[model_random_below(model, among)];
	among = 1 + (among >>
		     model_random_below(model, 32 - __builtin_clz(among))) /
			    2;
	return model_nearest(
		model,
		one_in(move, 3) ? b : a)[model_random_below(model, among)];
}

static bool may_enter(const struct move *move, u16 peer)
{
	return model_may_stop(move->model, move->tree, peer) &&
	       !in_tree(move, peer);
}

static bool move_under(const struct move *move, u16 peer, u16 parent)
{
	if (parent == parent_of(move, peer) || passes(move, parent, peer))
		return false;
	editor_move(move->editor, move->tree, peer, parent);
	return true;
}

static void move_children(const struct move *move, u16 from, u16 to)
{
	while (move->vertices[from].child != NO_PEER)
		editor_move(move->editor, move->tree,
			    move->vertices[from].child, to);
}

static bool reattach(const struct move *move, u16 peer)
{
	u16 parent = parent_of(move, peer);

	if (parent != move->root && one_in(move, 4))
		return move_under(move, peer, parent_of(move, parent));
	return move_under(move, peer, any_parent(move));
}

/* Sends @peer through another endpoint, which joins the tree if it is not in it. */
static bool reroute(const struct move *move, u16 peer)
{
	u16 parent = parent_of(move, peer), stop;

	if (parent != move->root && one_in(move, 2))
		parent = parent_of(move, parent);
	stop = any_endpoint(move, peer, parent);
	if (!model_may_stop(move->model, move->tree, stop))
		return false;
	if (!in_tree(move, stop))
		editor_place(move->editor, move->tree, stop, parent,
			     move->merging && !one_in(move, 8));
	return move_under(move, peer, stop);
}

/* Merges @peer with some of its siblings, at an endpoint that is new. */
static bool gather(const struct move *move, u16 peer)
{
	u16 parent = parent_of(move, peer), next = move->vertices[peer].next;
	u16 stop = any_endpoint(move, peer, parent);
	u32 count = one_in(move, 16) ? ROUTE_WORKERS_MAX :
		    one_in(move, 4)  ? 1 + model_random_below(move->model, 8) :
				       1;

	if (!move->merging || !may_enter(move, stop))
		return false;
	editor_place(move->editor, move->tree, stop, parent, true);
	editor_move(move->editor, move->tree, peer, stop);
	if (one_in(move, 2))
		next = NO_PEER;
	while (count--) {
		peer = next != NO_PEER ? next : move->vertices[stop].next;
		if (peer == NO_PEER)
			break;
		next = move->vertices[peer].next;
		editor_move(move->editor, move->tree, peer, stop);
	}
	return true;
}

static bool swap(const struct move *move, u16 peer)
{
	u16 other = climb(move, any_sender(move));
	u16 parent = parent_of(move, peer), to = parent_of(move, other);

	return !passes(move, parent, other) && move_under(move, peer, to) &&
	       move_under(move, other, parent);
}

/* relocate(), dissolve() and toggle() change the endpoint that @peer sends to. */
static bool relocate(const struct move *move, u16 peer)
{
	u16 from = parent_of(move, peer), to;

	if (from == move->root)
		return false;
	to = any_endpoint(move, peer, parent_of(move, from));
	if (!may_enter(move, to))
		return false;
	editor_place(move->editor, move->tree, to, parent_of(move, from),
		     move->vertices[from].merges);
	move_children(move, from, to);
	return true;
}

static bool dissolve(const struct move *move, u16 peer)
{
	u16 from = parent_of(move, peer);
	u16 to = one_in(move, 2) ? parent_of(move, from) : any_parent(move);

	if (from == move->root || passes(move, to, from))
		return false;
	move_children(move, from, to);
	return true;
}

static bool toggle(const struct move *move, u16 peer)
{
	if (!move->merging || parent_of(move, peer) == move->root)
		return false;
	editor_toggle(move->editor, move->tree, parent_of(move, peer));
	return true;
}

/* The only edit under MERGE_ONCE: gives @worker another merge point, or none. */
static bool reassign(const struct move *move, u16 worker)
{
	u16 stop = any_endpoint(move, worker, move->root);

	if (!may_enter(move, stop))
		return move_under(move, worker,
				  one_in(move, 4) ? move->root :
						    any_parent(move));
	editor_place(move->editor, move->tree, stop, move->root, true);
	editor_move(move->editor, move->tree, worker, stop);
	/* Add a second sender, since a single flow is not merged. */
	move_under(move, any_sender(move), stop);
	return true;
}

bool move_at_random(struct editor *editor, u32 tree, enum merging merging)
{
	static bool (*const kinds[])(const struct move *move, u16 peer) = {
		reattach, reattach, reattach, reattach, reattach, reroute,
		reroute,  reroute,  reroute,  gather,	gather,	  swap,
		swap,	  relocate, dissolve, toggle,
	};
	struct model *model = editor->model;
	struct move move = { editor,
			     model,
			     editor_tree(editor, tree),
			     tree,
			     model->trees[tree].reducer,
			     merging != MERGE_NEVER };
	u32 kind = model_random_below(model, ARRAY_SIZE(kinds));

	if (!model->endpoint_count || !model->trees[tree].senders)
		return false;
	if (merging == MERGE_ONCE)
		return reassign(&move, any_sender(&move));
	return kinds[kind](&move, climb(&move, any_sender(&move)));
}
