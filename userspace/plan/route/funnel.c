// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Mends a forest that gives ranks too many endpoints: each rank has hops only
 * with its nearest, which relays. If that is its own switch, few loads change.
 */
#include "methods.h"

static void funnel_worker(struct editor *editor, u32 tree, u16 worker)
{
	const struct vertex *vertices = editor_tree(editor, tree);
	u16 nearest = model_nearest(editor->model, worker)[0];
	u16 root = editor->model->trees[tree].reducer;
	u16 parent = vertices[worker].parent;

	if (worker == root || parent == root || parent == nearest ||
	    !model_may_stop(editor->model, tree, nearest))
		return;
	if (!vertices[nearest].flows)
		editor_place(editor, tree, nearest, parent, false);
	editor_move(editor, tree, worker, nearest);
}

static void funnel_reducer(struct editor *editor, u32 tree)
{
	const struct vertex *vertices = editor_tree(editor, tree);
	struct model *model = editor->model;
	u16 root = model->trees[tree].reducer;
	u16 nearest = model_nearest(model, root)[0];

	if (!model_may_stop(model, tree, nearest))
		return;
	if (vertices[nearest].flows)
		editor_move(editor, tree, nearest, root);
	else
		editor_place(editor, tree, nearest, root, false);
	for (u32 i = 0; i < model->endpoint_count; i++) {
		u16 site = model->endpoints[i];

		if (site != nearest && model_may_stop(model, tree, site) &&
		    vertices[site].flows && vertices[site].parent == root)
			editor_move(editor, tree, site, nearest);
	}
}

void funnel(struct editor *editor, struct forest *forest)
{
	struct model *model = editor->model;

	editor_open(editor, forest, forest->rates);
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		const struct model_job *job = model_job_of(model, tree);

		if (!forest->columns[tree])
			continue;
		for (u32 i = 0; i < job->worker_count; i++)
			funnel_worker(editor, tree, job->workers[i]);
		funnel_reducer(editor, tree);
		editor_keep(editor);
	}
	editor_rate(editor, forest);
}
