// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Max-min fair rates, by progressive filling. */
#include <math.h>
#include <stdlib.h>

#include "editor.h"
#include "rate.h"

/* What one job puts on each limit at a rate of 1. */
struct demand {
	u32 *limits, count;
	double *loads;
};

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

/*
 * Progressive filling: all jobs' rates rise together, and each stops at its
 * first full limit.
 */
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
