// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creating, copying and comparing forests. */
#include <math.h>
#include <stdlib.h>

#include "forest.h"

#define TIE 1e-9

static size_t vertex_count(const struct model *model)
{
	return (size_t)model->tree_count * model->peer_count;
}

static void reset_tree(struct model *model, struct forest *forest, u32 tree)
{
	struct vertex *vertices = forest_tree(model, forest, tree);
	const struct model_job *job = model_job_of(model, tree);
	u16 root = model->trees[tree].reducer;

	for (u32 peer = 0; peer < model->peer_count; peer++)
		vertices[peer] =
			(struct vertex){ .parent = NO_PEER, .child = NO_PEER };
	for (u32 i = job->worker_count; i--;) {
		u16 peer = job->workers[i], next = vertices[root].child;

		if (peer == root)
			continue;
		vertices[peer] = (struct vertex){ root,	   NO_PEER, next,
						  NO_PEER, 1,	    false };
		if (next != NO_PEER)
			vertices[next].previous = peer;
		vertices[root].child = peer;
	}
	forest->columns[tree] =
		job->columns / job->tree_count +
		(tree - job->first_tree < job->columns % job->tree_count);
}

void forest_reset(struct model *model, struct forest *forest)
{
	for (u32 tree = 0; tree < model->tree_count; tree++)
		reset_tree(model, forest, tree);
	memset(forest->rates, 0, sizeof(forest->rates));
	forest->fits = false;
}

struct forest *forest_new(struct model *model)
{
	struct forest *forest = must_alloc(1, sizeof(*forest));

	forest->vertices =
		must_alloc(vertex_count(model), sizeof(*forest->vertices));
	forest->columns = must_alloc(model->tree_count, sizeof(u16));
	forest_reset(model, forest);
	return forest;
}

void forest_copy(struct model *model, struct forest *to,
		 const struct forest *from)
{
	memcpy(to->vertices, from->vertices,
	       vertex_count(model) * sizeof(*to->vertices));
	memcpy(to->columns, from->columns, model->tree_count * sizeof(u16));
	memcpy(to->rates, from->rates, sizeof(to->rates));
	to->fits = from->fits;
	model->work += vertex_count(model) / 4;
}

void forest_free(struct forest *forest)
{
	free(forest->vertices);
	free(forest->columns);
	free(forest);
}

double forest_slowest(const struct model *model, const struct forest *forest)
{
	double rate = INFINITY;

	for (u32 i = 0; i < model->job_count; i++)
		rate = fmin(rate, forest->rates[i]);
	return rate;
}

bool forest_beats(const struct model *model, const struct forest *a,
		  const struct forest *b)
{
	struct forest left = *a, right = *b;

	qsort(left.rates, model->job_count, sizeof(double), plan_ascending);
	qsort(right.rates, model->job_count, sizeof(double), plan_ascending);
	for (u32 i = 0; i < model->job_count; i++) {
		if (left.rates[i] > right.rates[i] * (1 + TIE))
			return true;
		if (right.rates[i] > left.rates[i] * (1 + TIE))
			return false;
	}
	return false;
}
