/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A solution in the making: a forest has one tree of peers, and one share, for
 * each reducer. editor.c changes trees and tracks their loads, rate.c computes
 * the jobs' rates, and shares.c sets the shares. endpoints.c repairs a forest
 * that ranks could not follow, and convert.c turns forests into plans and back.
 *
 * May use: plan/cluster, plan/route/model, plan/route/lp.
 */
#ifndef INA_PLAN_ROUTE_FOREST_FOREST_H
#define INA_PLAN_ROUTE_FOREST_FOREST_H

#include <plan/route/model/model.h>

/* An endpoint is in a tree for as long as it has children. */
struct vertex {
	u16 parent, child, next, previous;
	u16 flows; /* that reach it; 1 for a worker */
	u16 merges;
};

struct forest {
	struct vertex *vertices; /* by tree and peer */
	u16 *columns; /* by tree */
	double rates[ROUTE_JOBS_MAX]; /* from editor_rate() */
	bool fits; /* no host has too many endpoints; from editor_rate() */
};

/**
 * forest_new() - create a forest as forest_reset() leaves it
 * @model: from model_new()
 *
 * Return: the forest.
 */
struct forest *forest_new(struct model *model);

/**
 * forest_reset() - send all flows straight to their reducers, in equal shares
 * @model: from model_new()
 * @forest: the forest
 */
void forest_reset(struct model *model, struct forest *forest);

/**
 * forest_copy() - copy a forest's trees, shares and rates
 * @model: from model_new()
 * @to: the target
 * @from: the source
 */
void forest_copy(struct model *model, struct forest *to,
		 const struct forest *from);

/**
 * forest_free() - free a forest
 * @forest: the forest
 */
void forest_free(struct forest *forest);

/**
 * forest_beats() - compare two forests by their sorted rates, the slowest first
 * @model: from model_new()
 * @a: one forest, after editor_rate()
 * @b: the other, likewise
 *
 * Return: whether @a is better.
 */
bool forest_beats(const struct model *model, const struct forest *a,
		  const struct forest *b);

/**
 * forest_slowest() - get the rate of the slowest job
 * @model: from model_new()
 * @forest: after editor_rate()
 *
 * Return: the rate.
 */
double forest_slowest(const struct model *model, const struct forest *forest);

static inline struct vertex *forest_tree(const struct model *model,
					 const struct forest *forest, u32 tree)
{
	return forest->vertices + (size_t)tree * model->peer_count;
}

/* After @peer in a walk of the tree from its @root; NO_PEER at the end. */
static inline u16 forest_next(const struct vertex *vertices, u16 root, u16 peer)
{
	if (vertices[peer].child != NO_PEER)
		return vertices[peer].child;
	while (peer != root && vertices[peer].next == NO_PEER)
		peer = vertices[peer].parent;
	return peer == root ? NO_PEER : vertices[peer].next;
}

#endif /* INA_PLAN_ROUTE_FOREST_FOREST_H */
