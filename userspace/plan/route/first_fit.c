// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ATP's rule: merge at the first switch with room, on the network's route. */
#include <math.h>
#include <stdlib.h>

#include "first_fit.h"
#include "forest/editor.h"
#include "forest/rate.h"
#include "model/hop.h"

struct fitting {
	struct editor *editor;
	double *taken; /* by peer */
	double rate; /* of the jobs */
	bool again;
};

static double flow_rate(const struct fitting *fitting, u32 tree)
{
	const struct editor *editor = fitting->editor;

	return fitting->rate * editor->forest->columns[tree] /
	       model_job_of(editor->model, tree)->columns;
}

static u16 first_with_room(struct fitting *fitting, u32 tree, u16 from)
{
	struct model *model = fitting->editor->model;
	const struct route_step *steps =
		model_steps(model, model->trees[tree].reducer);
	double rate = flow_rate(fitting, tree);
	u32 node = model->peers[from].node;

	while (steps[node].link != CLUSTER_NONE) {
		u16 peer;

		node = cluster_other_end(
			&model->cluster->links[steps[node].link], node);
		peer = model->peer_of[node];
		if (model_may_stop(model, tree, peer) &&
		    fitting->taken[peer] + rate <=
			    model->capacities[model->peers[peer].merging] *
				    (1 + 1e-9))
			return peer;
	}
	return NO_PEER;
}

static void fit_flow(struct fitting *fitting, u32 tree, u16 from)
{
	struct editor *editor = fitting->editor;
	bool first;

	do {
		u16 peer = first_with_room(fitting, tree, from);

		if (peer == NO_PEER)
			break;
		fitting->taken[peer] += flow_rate(fitting, tree);
		first = !editor_tree(editor, tree)[peer].flows;
		if (first)
			editor_place(editor, tree, peer,
				     editor->model->trees[tree].reducer, true);
		editor_move(editor, tree, from, peer);
		from = peer;
	} while (first && fitting->again);
	editor_keep(editor);
}

/*
 * Workers send to all reducers at once, so under ATP the trees take capacity in
 * turns. With @again, whole trees go one after another, which lets more flows
 * merge twice.
 */
static void fit_job(struct fitting *fitting, const struct model_job *job)
{
	for (u32 i = 0; i < job->worker_count * job->tree_count; i++) {
		u32 worker = fitting->again ? i % job->worker_count :
					      i / job->tree_count;
		u32 tree = job->first_tree + (fitting->again ?
						      i / job->worker_count :
						      i % job->tree_count);

		if (fitting->editor->forest->columns[tree])
			fit_flow(fitting, tree, job->workers[worker]);
	}
}

static void fit_at(struct editor *editor, struct forest *forest, bool again,
		   double rate)
{
	struct model *model = editor->model;
	struct fitting fitting = {
		editor, must_alloc(model->peer_count, sizeof(double)), rate,
		again
	};

	memset(forest->rates, 0, sizeof(forest->rates));
	editor_open(editor, forest, forest->rates);
	for (u32 job = 0; job < model->job_count; job++)
		fit_job(&fitting, &model->jobs[job]);
	editor_rate(editor, forest);
	free(fitting.taken);
}

/*
 * Which switches have capacity depends on the rate, so it tries many and keeps
 * the best.
 */
void first_fit(struct editor *editor, struct forest *forest, bool again,
	       double bound)
{
	struct model *model = editor->model;
	struct forest *direct = forest_new(model), *trial = forest_new(model);
	u32 scans = ina_min(32, 2e4 / (model->flow_count + 1)), halvings = 7;
	double least, low, high = bound;

	editor_rate(editor, forest);
	forest_copy(model, direct, forest);
	low = least = forest_slowest(model, forest) ?: bound / 1024;
	for (u32 i = 0; model->endpoint_count && i < scans + halvings; i++) {
		double rate = i < scans ? least * pow(bound / least,
						      (i + 1.0) / scans) :
					  sqrt(low * high);

		forest_copy(model, trial, direct);
		fit_at(editor, trial, again, rate);
		if (forest_beats(model, trial, forest))
			forest_copy(model, forest, trial);
		if (forest_slowest(model, trial) >= rate * (1 - 1e-9))
			low = fmax(low, rate);
		else if (i >= scans)
			high = rate;
	}
	forest_free(direct);
	forest_free(trial);
}
