/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Edits to a forest that can be undone, and the changes of load that they cause. */
#ifndef INA_PLAN_ROUTE_FOREST_EDITOR_H
#define INA_PLAN_ROUTE_FOREST_EDITOR_H

#include "forest.h"

/* Edits a forest, and adds up how the load on each limit changes. */
struct editor {
	struct model *model;
	struct forest *forest;
	double *weights; /* by tree: the load of one flow */
	double *changes; /* by limit */
	u32 *changed, changed_count;
	/* By limit: it is in @changed. */
	bool *listed;
	struct undo *undos;
	u32 undo_count, undo_max;
	u16 *contacts; /* by rank and endpoint: the hops between them */
	u16 *known; /* by rank: how many endpoints it has hops with */
	/* The endpoints beyond INA_ENDPOINTS_MAX, summed over all ranks. */
	u16 excess;
};

/**
 * editor_new() - create an editor
 * @model: from model_new()
 *
 * Return: the editor, with no forest open.
 */
struct editor *editor_new(struct model *model);

/**
 * editor_free() - free an editor, but not its forest
 * @editor: from editor_new()
 */
void editor_free(struct editor *editor);

/**
 * editor_open() - begin to edit a forest
 * @editor: from editor_new()
 * @forest: the forest
 * @rates: by job. The editor's changes start as the forest's loads at these rates.
 */
void editor_open(struct editor *editor, struct forest *forest,
		 const double *rates);

/**
 * editor_keep() - accept the edits so far, and clear the changes of load
 * @editor: from editor_new()
 */
void editor_keep(struct editor *editor);

/**
 * editor_undo() - revert the edits since editor_keep(), and clear the changes of
 *   load
 * @editor: from editor_new()
 */
void editor_undo(struct editor *editor);

/**
 * editor_move() - give a peer a new parent
 * @editor: from editor_new()
 * @tree: its index
 * @peer: one that is in the tree
 * @parent: in the tree, or an endpoint after editor_place()
 */
void editor_move(struct editor *editor, u32 tree, u16 peer, u16 parent);

/**
 * editor_place() - prepare an endpoint outside a tree, for editor_move() to it
 * @editor: from editor_new()
 * @tree: its index
 * @peer: the endpoint
 * @parent: where it will send
 * @merges: whether it merges, or only relays
 */
void editor_place(struct editor *editor, u32 tree, u16 peer, u16 parent,
		  bool merges);

/**
 * editor_toggle() - switch an endpoint between merging and relaying
 * @editor: from editor_new()
 * @tree: its index
 * @peer: the endpoint
 */
void editor_toggle(struct editor *editor, u32 tree, u16 peer);

/**
 * editor_give() - change a tree's share; the caller then updates editor->weights
 * @editor: from editor_new()
 * @tree: its index
 * @columns: how many to add; may be negative
 * @weight: the load of one column of one flow
 */
void editor_give(struct editor *editor, u32 tree, int columns, double weight);

/* Adds the whole tree's load to the changes, with @weight for one flow. */
void editor_weigh(struct editor *editor, u32 tree, double weight);

/**
 * editor_tree() - the vertices of a tree in the forest being edited
 * @editor: the editor
 * @tree: the tree's index
 */
static inline struct vertex *editor_tree(const struct editor *editor, u32 tree)
{
	return forest_tree(editor->model, editor->forest, tree);
}

#endif /* INA_PLAN_ROUTE_FOREST_EDITOR_H */
