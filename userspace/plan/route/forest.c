// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Forests as wholes: making, rating and comparing them. */
#include <math.h>
#include <stdlib.h>

#include "forest.h"

#define TIE 1e-9

/* What one job puts on each limit at a rate of 1. */
struct demand {
	u32 *limits, count;
	double *loads;
};

static size_t vertex_count(const struct model *model)
{
	return (size_t)model->tree_count * model->site_count;
}

static void reset_tree(struct model *model, struct forest *forest, u32 tree)
{
	struct vertex *vertices = forest_tree(model, forest, tree);
	const struct model_job *job = model_job_of(model, tree);
	u16 root = model->trees[tree].reducer;

	for (u32 site = 0; site < model->site_count; site++)
		vertices[site] =
			(struct vertex){ .parent = NO_SITE, .child = NO_SITE };
	for (u32 i = job->worker_count; i--;) {
		u16 site = job->workers[i], next = vertices[root].child;

		if (site == root)
			continue;
		vertices[site] = (struct vertex){ root,	   NO_SITE, next,
						  NO_SITE, 1,	    false };
		if (next != NO_SITE)
			vertices[next].previous = site;
		vertices[root].child = site;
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

static struct demand take_demand(struct editor *editor)
{
	struct demand demand = {
		must_alloc(editor->changed_count, sizeof(u32)),
		editor->changed_count,
		must_alloc(editor->changed_count, sizeof(double)),
	};

	for (u32 i = 0; i < demand.count; i++) {
		demand.limits[i] = editor->changed[i];
		demand.loads[i] = editor->changes[editor->changed[i]];
	}
	editor_keep(editor);
	return demand;
}

static struct demand weigh_job(struct editor *editor,
			       const struct model_job *job)
{
	for (u32 i = 0; i < job->tree_count; i++) {
		u32 tree = job->first_tree + i;

		if (editor->forest->columns[tree])
			editor_weigh(editor, tree, editor->weights[tree]);
	}
	return take_demand(editor);
}

/* The rate at which the first of its limits is full. */
static double level_of(const struct demand *demand, const double *left,
		       const double *rising)
{
	double level = INFINITY;

	for (u32 i = 0; i < demand->count; i++) {
		u32 limit = demand->limits[i];

		level = fmin(level,
			     fmax(left[limit], 0) /
				     fmax(rising[limit], demand->loads[i]));
	}
	return level;
}

/* All jobs' rates rise together, and each stops at its first full limit. */
static void fill(struct model *model, const struct demand *demands,
		 double *rising, double *rates)
{
	double *left = must_alloc(model->limit_count, sizeof(*left));
	bool stopped[ROUTE_JOBS_MAX] = {};

	memcpy(left, model->capacities, model->limit_count * sizeof(*left));
	for (u32 round = 0; round < model->job_count; round++) {
		u32 first = CLUSTER_NONE;

		for (u32 job = 0; job < model->job_count; job++) {
			if (stopped[job])
				continue;
			rates[job] = level_of(&demands[job], left, rising);
			model->work += demands[job].count;
			if (first == CLUSTER_NONE || rates[job] < rates[first])
				first = job;
		}
		stopped[first] = true;
		rates[first] = fmin(rates[first], model->ceiling);
		for (u32 i = 0; i < demands[first].count; i++) {
			u32 limit = demands[first].limits[i];

			left[limit] -= demands[first].loads[i] * rates[first];
			rising[limit] -= demands[first].loads[i];
		}
	}
	free(left);
}

void editor_rate(struct editor *editor, struct forest *forest)
{
	struct model *model = editor->model;
	struct demand demands[ROUTE_JOBS_MAX];
	double *rising;

	for (u32 job = 0; job < model->job_count; job++)
		forest->rates[job] = 1;
	editor_open(editor, forest, forest->rates);
	forest->fits = !editor->excess;
	rising = must_alloc(model->limit_count, sizeof(*rising));
	memcpy(rising, editor->changes, model->limit_count * sizeof(*rising));
	if (model->job_count > 1)
		editor_keep(editor);
	for (u32 job = 0; job < model->job_count; job++)
		demands[job] = model->job_count > 1 ?
				       weigh_job(editor, &model->jobs[job]) :
				       take_demand(editor);
	fill(model, demands, rising, forest->rates);
	for (u32 job = 0; job < model->job_count; job++) {
		free(demands[job].limits);
		free(demands[job].loads);
	}
	free(rising);
}
