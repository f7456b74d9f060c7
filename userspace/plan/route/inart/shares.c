// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * InArt's first phase: the shares, under the limits of ingress and merging. In
 * each reducer's rate and the part of it that is merged, the program is linear.
 */
#include <math.h>

#include <plan/route/forest/shares.h>
#include <plan/route/lp.h>

#include "inart.h"

/* Among equally fast shares, those in proportion to ingress round best. */
#define EVENNESS 1e-3

enum {
	INGRESS,
	MERGEABLE,
	EVEN,
	TREE_ROWS
};

static double ingress_of(const struct model *model, u32 tree)
{
	return model_node_capacity(
		model, model->peers[model->trees[tree].reducer].node);
}

static double all_merging(const struct model *model)
{
	double sum = 0;

	for (u32 i = 0; i < model->endpoint_count; i++)
		sum += model->capacities[model->peers[model->endpoints[i]]
						 .merging];
	return sum;
}

static void add_evenness(struct model *model, struct lp *lp)
{
	double most = 1e-9;

	for (u32 tree = 0; tree < model->tree_count; tree++)
		most = fmax(most,
			    fmin(ingress_of(model, tree), model->ceiling));
	lp_column(lp, EVENNESS, INFINITY);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		lp_add(lp, tree * TREE_ROWS + EVEN,
		       -fmin(ingress_of(model, tree), most) / most);
}

static void add_rate(struct model *model, struct lp *lp, u32 job_rows)
{
	double most = model->ceiling;

	for (u32 j = 0; j < model->job_count; j++) {
		const struct model_job *job = &model->jobs[j];

		for (u32 i = 0; job->worker_count > 1 && i < job->worker_count;
		     i++)
			most = fmin(
				most,
				model_node_capacity(
					model,
					model->peers[job->workers[i]].node));
	}
	lp_column(lp, -1, most);
	for (u32 job = 0; job < model->job_count; job++)
		lp_add(lp, job_rows + job, -1);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		lp_add(lp, tree * TREE_ROWS + INGRESS,
		       model->trees[tree].reducer_works);
}

void inart_share(struct model *model, struct forest *forest)
{
	u32 job_rows = model->tree_count * TREE_ROWS, merging;
	struct lp lp = {};

	for (u32 row = 0; row < job_rows; row++)
		lp_row(&lp, -INFINITY,
		       row % TREE_ROWS == INGRESS ?
			       ingress_of(model, row / TREE_ROWS) :
			       0);
	for (u32 job = 0; job < model->job_count; job++)
		lp_row(&lp, 0, 0);
	merging = lp_row(&lp, -INFINITY, all_merging(model));
	for (u32 i = 0; i < model->tree_count; i++) {
		const struct model_tree *tree = &model->trees[i];

		lp_column(&lp, 0, INFINITY);
		lp_add(&lp, job_rows + tree->job, 1);
		lp_add(&lp, i * TREE_ROWS + INGRESS,
		       (double)tree->senders - tree->reducer_works);
		lp_add(&lp, i * TREE_ROWS + MERGEABLE, -(double)tree->senders);
		lp_add(&lp, i * TREE_ROWS + EVEN, 1);
	}
	for (u32 i = 0; i < model->tree_count; i++) {
		lp_column(&lp, 0, INFINITY);
		lp_add(&lp, i * TREE_ROWS + INGRESS,
		       1.0 / (model->trees[i].senders ?: 1) - 1);
		lp_add(&lp, i * TREE_ROWS + MERGEABLE, 1);
		lp_add(&lp, merging, 1);
	}
	add_evenness(model, &lp);
	add_rate(model, &lp, job_rows);
	if (lp_solve(&lp))
		shares_round(model, lp.values, forest);
	for (u32 job = 0; job < model->job_count; job++)
		forest->rates[job] = lp.values[lp.column_count - 1];
	lp_free(&lp);
}
