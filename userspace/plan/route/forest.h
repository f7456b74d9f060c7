/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Every reducer's tree and share, and edits to them that can be taken back. */
#ifndef INA_PLAN_ROUTE_FOREST_H
#define INA_PLAN_ROUTE_FOREST_H

#include "model.h"

/* An endpoint is in a tree for as long as it has children. */
struct vertex {
	u16 parent, child, next, previous;
	u16 flows; /* that reach it; 1 for a worker */
	u16 merges;
};

struct forest {
	struct vertex *vertices; /* by tree and site */
	u16 *columns; /* by tree */
	double rates[ROUTE_JOBS_MAX]; /* from editor_rate() */
	bool fits; /* no host has too many endpoints; also from there */
};

/* Edits a forest, and gathers how the load on each limit changes. */
struct editor {
	struct model *model;
	struct forest *forest;
	double *weights; /* by tree: the load of one flow */
	double *changes; /* by limit */
	u32 *changed, changed_count;
	bool *listed;
	struct undo *undos;
	u32 undo_count, undo_max;
	u16 *contacts; /* by rank and endpoint: the hops between them */
	u16 *known; /* by rank: how many endpoints it has hops with */
	u16 excess; /* those past INA_ENDPOINTS_MAX, of all ranks */
};

struct forest *forest_new(struct model *model);
/* All flows direct, in equal shares, as in a new one. */
void forest_reset(struct model *model, struct forest *forest);
void forest_copy(struct model *model, struct forest *to,
		 const struct forest *from);
void forest_free(struct forest *forest);
/* Whether @a is better in the max-min order. Both have been rated. */
bool forest_beats(const struct model *model, const struct forest *a,
		  const struct forest *b);
double forest_slowest(const struct model *model, const struct forest *forest);

struct editor *editor_new(struct model *model);
void editor_free(struct editor *editor);
/* Turns to @forest. The changes are then its loads at the jobs' @rates. */
void editor_open(struct editor *editor, struct forest *forest,
		 const double *rates);
/* Both forget the changes. */
void editor_keep(struct editor *editor);
void editor_undo(struct editor *editor);

/* Sets the jobs' max-min fair rates. Editing again needs editor_open(). */
void editor_rate(struct editor *editor, struct forest *forest);

/* Makes @parent, which is in the tree or an endpoint, the parent of @site. */
void editor_move(struct editor *editor, u32 tree, u16 site, u16 parent);
/* Readies an endpoint that is not in the tree, for editor_move() to it. */
void editor_place(struct editor *editor, u32 tree, u16 site, u16 parent,
		  bool merges);
void editor_toggle(struct editor *editor, u32 tree, u16 site);
/* The caller keeps @weights in step; @weight is that of one column. */
void editor_give(struct editor *editor, u32 tree, int columns, double weight);
/* Adds the whole tree's load to the changes, with @weight for one flow. */
void editor_weigh(struct editor *editor, u32 tree, double weight);

static inline struct vertex *forest_tree(const struct model *model,
					 const struct forest *forest, u32 tree)
{
	return forest->vertices + (size_t)tree * model->site_count;
}

static inline struct vertex *editor_tree(const struct editor *editor, u32 tree)
{
	return forest_tree(editor->model, editor->forest, tree);
}

/* After @site in a walk of the tree from its @root; NO_SITE at the end. */
static inline u16 forest_next(const struct vertex *vertices, u16 root, u16 site)
{
	if (vertices[site].child != NO_SITE)
		return vertices[site].child;
	while (site != root && vertices[site].next == NO_SITE)
		site = vertices[site].parent;
	return site == root ? NO_SITE : vertices[site].next;
}

#endif /* INA_PLAN_ROUTE_FOREST_H */
