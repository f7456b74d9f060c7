// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Edits to a forest, each of which notes its change of load. */
#include <stdlib.h>

#include <plan/route/model/hop.h>

#include "editor.h"

struct undo {
	u16 *place, value;
};

struct editor *editor_new(struct model *model)
{
	struct editor *editor = must_alloc(1, sizeof(*editor));

	editor->model = model;
	editor->weights = must_alloc(model->tree_count, sizeof(double));
	editor->changes = must_alloc(model->limit_max, sizeof(double));
	editor->changed = must_alloc(model->limit_max + 1, sizeof(u32));
	editor->listed = must_alloc(model->limit_max, sizeof(bool));
	editor->contacts =
		must_alloc(model->rank_count * model->peer_count, sizeof(u16));
	editor->known = must_alloc(model->rank_count, sizeof(u16));
	return editor;
}

void editor_free(struct editor *editor)
{
	free(editor->weights);
	free(editor->changes);
	free(editor->changed);
	free(editor->listed);
	free(editor->undos);
	free(editor->contacts);
	free(editor->known);
	free(editor);
}

static inline void set(struct editor *editor, u16 *place, u16 value)
{
	if (editor->undo_count == editor->undo_max)
		plan_append(editor->undos, editor->undo_max);
	editor->undos[editor->undo_count++] = (struct undo){ place, *place };
	*place = value;
}

void editor_keep(struct editor *editor)
{
	for (u32 i = 0; i < editor->changed_count; i++) {
		editor->changes[editor->changed[i]] = 0;
		editor->listed[editor->changed[i]] = false;
	}
	editor->changed_count = 0;
	editor->undo_count = 0;
}

void editor_undo(struct editor *editor)
{
	for (u32 i = editor->undo_count; i--;)
		*editor->undos[i].place = editor->undos[i].value;
	editor_keep(editor);
}

static inline void load(struct editor *editor, u32 limit, double change)
{
	editor->changed[editor->changed_count] = limit;
	editor->changed_count += !editor->listed[limit];
	editor->listed[limit] = true;
	editor->changes[limit] += change;
}

static void load_hop(struct editor *editor, u16 a, u16 b, double change)
{
	const struct hop *hop;

	/* At a rate of zero, the caller only wants the shape of the trees. */
	if (!change)
		return;
	hop = model_hop(editor->model, a, b);
	for (u32 i = 0; i < hop->use_count; i++)
		load(editor, hop->uses[i].limit, change * hop->uses[i].flows);
	editor->model->work += hop->use_count + 4;
}

/* Counts a hop that comes or goes, if it is between a rank and an endpoint. */
static void contact(struct editor *editor, u32 tree, u16 a, u16 b, int step)
{
	const struct model *model = editor->model;
	const u32 *ranks = model_job_of(model, tree)->ranks;
	u32 rank = ina_min(ranks[a], ranks[b]);
	u16 *hops;

	if (model->endpoint_count <= INA_ENDPOINTS_MAX ||
	    (ranks[a] == CLUSTER_NONE) == (ranks[b] == CLUSTER_NONE))
		return;
	hops = &editor->contacts[rank * model->peer_count +
				 (ranks[a] == rank ? b : a)];
	set(editor, hops, *hops + step);
	if (*hops != (step > 0))
		return;
	set(editor, &editor->known[rank], editor->known[rank] + step);
	if (editor->known[rank] + (step < 0) > INA_ENDPOINTS_MAX)
		set(editor, &editor->excess, editor->excess + step);
}

/* The flows that @vertex merges. A single flow is only relayed. */
static inline int merged(const struct vertex *vertex)
{
	return vertex->merges && vertex->flows > 1 ? vertex->flows : 0;
}

static inline int sent(const struct vertex *vertex)
{
	return merged(vertex) ? 1 : vertex->flows;
}

static void join_siblings(struct editor *editor, u32 tree, u16 peer)
{
	struct vertex *vertices = editor_tree(editor, tree);
	struct vertex *vertex = &vertices[peer];
	struct vertex *parent = &vertices[vertex->parent];

	set(editor, &vertex->next, parent->child);
	set(editor, &vertex->previous, NO_PEER);
	if (parent->child != NO_PEER)
		set(editor, &vertices[parent->child].previous, peer);
	set(editor, &parent->child, peer);
	contact(editor, tree, peer, vertex->parent, 1);
}

static void leave_siblings(struct editor *editor, u32 tree, u16 peer)
{
	struct vertex *vertices = editor_tree(editor, tree);
	struct vertex *vertex = &vertices[peer];

	set(editor,
	    vertex->previous == NO_PEER ? &vertices[vertex->parent].child :
					  &vertices[vertex->previous].next,
	    vertex->next);
	if (vertex->next != NO_PEER)
		set(editor, &vertices[vertex->next].previous, vertex->previous);
	contact(editor, tree, peer, vertex->parent, -1);
}

/* Adds @flows to what @peer sends, and updates the peers above it. */
static void send(struct editor *editor, u32 tree, u16 peer, int flows)
{
	struct vertex *vertices = editor_tree(editor, tree);
	double weight = editor->weights[tree];

	while (flows) {
		u16 parent = vertices[peer].parent;
		struct vertex *vertex = &vertices[parent], before = *vertex;

		load_hop(editor, peer, parent, flows * weight);
		if (vertex->parent == NO_PEER)
			return;
		set(editor, &vertex->flows, vertex->flows + flows);
		if (!before.flows)
			join_siblings(editor, tree, parent);
		else if (!vertex->flows)
			leave_siblings(editor, tree, parent);
		if (vertex->merges)
			load(editor, editor->model->peers[parent].merging,
			     (merged(vertex) - merged(&before)) * weight);
		flows = sent(vertex) - sent(&before);
		peer = parent;
	}
}

void editor_move(struct editor *editor, u32 tree, u16 peer, u16 parent)
{
	struct vertex *vertex = &editor_tree(editor, tree)[peer];

	leave_siblings(editor, tree, peer);
	send(editor, tree, peer, -sent(vertex));
	set(editor, &vertex->parent, parent);
	join_siblings(editor, tree, peer);
	send(editor, tree, peer, sent(vertex));
}

void editor_place(struct editor *editor, u32 tree, u16 peer, u16 parent,
		  bool merges)
{
	struct vertex *vertex = &editor_tree(editor, tree)[peer];

	set(editor, &vertex->parent, parent);
	set(editor, &vertex->merges, merges);
}

void editor_toggle(struct editor *editor, u32 tree, u16 peer)
{
	struct vertex *vertex = &editor_tree(editor, tree)[peer];
	struct vertex before = *vertex;

	set(editor, &vertex->merges, !vertex->merges);
	load(editor, editor->model->peers[peer].merging,
	     (merged(vertex) - merged(&before)) * editor->weights[tree]);
	send(editor, tree, peer, sent(vertex) - sent(&before));
}

/* @step is 1 or -1 where the tree's hops come into use or go out of it. */
static void weigh(struct editor *editor, u32 tree, double weight, int step)
{
	const struct vertex *vertices = editor_tree(editor, tree);
	u16 root = editor->model->trees[tree].reducer;

	for (u16 peer = vertices[root].child; peer != NO_PEER;
	     peer = forest_next(vertices, root, peer)) {
		const struct vertex *vertex = &vertices[peer];

		load_hop(editor, peer, vertex->parent, sent(vertex) * weight);
		if (merged(vertex))
			load(editor, editor->model->peers[peer].merging,
			     merged(vertex) * weight);
		if (step)
			contact(editor, tree, peer, vertex->parent, step);
	}
}

void editor_weigh(struct editor *editor, u32 tree, double weight)
{
	weigh(editor, tree, weight, 0);
}

void editor_give(struct editor *editor, u32 tree, int columns, double weight)
{
	u16 *has = &editor->forest->columns[tree];

	weigh(editor, tree, columns * weight, !!(*has + columns) - !!*has);
	set(editor, has, *has + columns);
}

void editor_open(struct editor *editor, struct forest *forest,
		 const double *rates)
{
	struct model *model = editor->model;

	editor_keep(editor);
	editor->forest = forest;
	editor->excess = 0;
	memset(editor->known, 0, model->rank_count * sizeof(u16));
	memset(editor->contacts, 0,
	       model->rank_count * model->peer_count * sizeof(u16));
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		editor->weights[tree] = rates[model->trees[tree].job] *
					forest->columns[tree] /
					model_job_of(model, tree)->columns;
		if (forest->columns[tree])
			weigh(editor, tree, editor->weights[tree], 1);
		editor->undo_count = 0;
	}
}
