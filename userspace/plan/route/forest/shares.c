// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The reducers' shares, as whole columns. */
#include <math.h>
#include <stdlib.h>

#include <plan/route/lp.h>

#include "editor.h"
#include "shares.h"

/* With more, a share is a few columns, and rounding undoes what the LP gains. */
#define TREES_MAX 64

/* How full each tree makes each limit at a rate of 1. */
struct table {
	double *fullness; /* by tree and row */
	u32 rows;
};

static double sum_of(const struct model_job *job, const double *rates)
{
	double sum = 0;

	for (u32 i = 0; i < job->tree_count; i++)
		sum += rates[job->first_tree + i];
	return sum;
}

void shares_round(struct model *model, const double *rates,
		  struct forest *forest)
{
	for (u32 j = 0; j < model->job_count; j++) {
		const struct model_job *job = &model->jobs[j];
		double total = sum_of(job, rates), sum = 0;
		u32 given = 0;

		for (u32 i = 0; total > 0 && i < job->tree_count; i++) {
			u32 tree = job->first_tree + i;

			sum += rates[tree];
			forest->columns[tree] =
				lround(sum / total * job->columns) - given;
			given += forest->columns[tree];
		}
	}
}

/* Leaves out the limits that no shares could fill at the rate @most. */
static struct table make_table(struct editor *editor, double most)
{
	struct model *model = editor->model;
	struct table table = {};
	u32 limits, *rows;

	editor_keep(editor);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		editor_weigh(editor, tree, 1);
	limits = editor->changed_count;
	rows = must_alloc(model->limit_count, sizeof(*rows));
	for (u32 i = 0; i < limits; i++) {
		u32 limit = editor->changed[i];

		if (editor->changes[limit] * most > model->capacities[limit])
			rows[limit] = ++table.rows;
	}
	table.fullness =
		must_alloc(model->tree_count * table.rows, sizeof(double));
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		editor_keep(editor);
		editor_weigh(editor, tree, 1);
		for (u32 i = 0; i < editor->changed_count; i++) {
			u32 limit = editor->changed[i];

			if (rows[limit])
				table.fullness[tree * table.rows + rows[limit] -
					       1] =
					editor->changes[limit] /
					fmax(model->capacities[limit], 1e-6);
		}
	}
	editor_keep(editor);
	free(rows);
	return table;
}

/* The first columns are the trees' rates, and the first rows the jobs'. */
static void build_lp(struct model *model, const struct table *table,
		     const double *held, double most, struct lp *lp)
{
	for (u32 job = 0; job < model->job_count; job++)
		lp_row(lp, held[job], held[job]);
	for (u32 row = 0; row < table->rows; row++)
		lp_row(lp, -INFINITY, 1);
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		lp_column(lp, 0, INFINITY);
		lp_add(lp, model->trees[tree].job, 1);
		for (u32 row = 0; row < table->rows; row++)
			lp_add(lp, model->job_count + row,
			       table->fullness[tree * table->rows + row]);
	}
	lp_column(lp, -1, most);
	for (u32 job = 0; job < model->job_count; job++)
		lp_add(lp, job, -!held[job]);
}

static void add_columns(const struct table *table, u32 tree, double rate,
			double *full)
{
	for (u32 row = 0; row < table->rows; row++)
		full[row] += rate * table->fullness[tree * table->rows + row];
}

/* The job's tree whose fullest limit is the least full with @rate more. */
static u32 roomiest(const struct model_job *job, const struct table *table,
		    const double *full, double rate)
{
	double least = INFINITY;
	u32 best = job->first_tree;

	for (u32 i = 0; i < job->tree_count; i++) {
		u32 tree = job->first_tree + i;
		const double *own = &table->fullness[tree * table->rows];
		double peak = 0;

		for (u32 row = 0; row < table->rows; row++)
			if (own[row] && full[row] + rate * own[row] > peak)
				peak = full[row] + rate * own[row];
		if (peak < least) {
			least = peak;
			best = tree;
		}
	}
	return best;
}

/* Rounds down, and puts each column that is left where it does least harm. */
static void round_within(struct model *model, const struct table *table,
			 const double *rates, struct forest *forest)
{
	double *full = must_alloc(table->rows, sizeof(*full));
	double column[ROUTE_JOBS_MAX];
	u32 given[ROUTE_JOBS_MAX] = {};

	for (u32 j = 0; j < model->job_count; j++)
		column[j] = fmax(sum_of(&model->jobs[j], rates), 1e-12) /
			    model->jobs[j].columns;
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		u32 j = model->trees[tree].job;

		forest->columns[tree] = rates[tree] / column[j] + 1e-6;
		given[j] += forest->columns[tree];
		add_columns(table, tree, forest->columns[tree] * column[j],
			    full);
	}
	for (u32 j = 0; j < model->job_count; j++) {
		for (; given[j] < model->jobs[j].columns; given[j]++) {
			u32 tree = roomiest(&model->jobs[j], table, full,
					    column[j]);

			forest->columns[tree]++;
			add_columns(table, tree, column[j], full);
			model->work += model->tree_count * table->rows / 4;
		}
	}
	free(full);
}

bool shares_optimise(struct editor *editor, struct forest *forest,
		     const double *held)
{
	struct model *model = editor->model;
	struct table table;
	struct lp lp = {};
	double most = 0;
	bool solved;

	if (model->tree_count == model->job_count ||
	    model->tree_count > TREES_MAX)
		return false;
	for (u32 job = 0; job < model->job_count; job++)
		most = fmax(most, 2 * forest->rates[job]);
	most = most ?: model->ceiling;
	editor->forest = forest;
	table = make_table(editor, most);
	build_lp(model, &table, held, most, &lp);
	solved = lp_solve(&lp);
	if (solved)
		round_within(model, &table, lp.values, forest);
	model->work += 30000 + (20 + 2 * model->tree_count) * lp.entry_count;
	lp_free(&lp);
	free(table.fullness);
	return solved;
}
