// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Repairs a forest that gives ranks too many endpoints. Each rank then has hops
 * only with its nearest endpoint, which relays. If that is its own switch, few
 * loads change.
 */
#include <plan/route/model/hop.h>

#include "editor.h"
#include "endpoints.h"
#include "rate.h"

static void relay_worker(struct editor *editor, u32 tree, u16 worker)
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

static void relay_reducer(struct editor *editor, u32 tree)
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
		u16 peer = model->endpoints[i];

		if (peer != nearest && model_may_stop(model, tree, peer) &&
		    vertices[peer].flows && vertices[peer].parent == root)
			editor_move(editor, tree, peer, nearest);
	}
}

void limit_endpoints(struct editor *editor, struct forest *forest)
{
	struct model *model = editor->model;

	editor_open(editor, forest, forest->rates);
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		const struct model_job *job = model_job_of(model, tree);

		if (!forest->columns[tree])
			continue;
		for (u32 i = 0; i < job->worker_count; i++)
			relay_worker(editor, tree, job->workers[i]);
		relay_reducer(editor, tree);
		editor_keep(editor);
	}
	editor_rate(editor, forest);
}
