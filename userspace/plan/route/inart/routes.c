// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * InArt's second phase: each flow goes direct or is merged at one endpoint, by
 * one of a few paths. Workers of one rack have the same choices, and so share
 * their variables.
 */
#include <stdlib.h>

#include <plan/route/forest/editor.h>
#include <plan/route/forest/rate.h>
#include <plan/route/model/hop.h>

#include "inart.h"
#include "pin.h"
#include "program.h"

#define BUNDLES_MAX 10000
#define OPTIONS_BUDGET 4000
#define OPTIONS_LEAST 6
#define DETOURS 3 /* of a direct flow */

void inart_free(struct relaxation *relaxation)
{
	if (!relaxation)
		return;
	for (u32 i = 0; i < relaxation->bundle_count; i++)
		free(relaxation->bundles[i].workers);
	free(relaxation->bundles);
	free(relaxation->options);
	free(relaxation->columns);
	free(relaxation->chances);
	free(relaxation);
}

static void add_bundles(struct model *model, struct relaxation *relaxation,
			u32 tree)
{
	const struct model_job *job = model_job_of(model, tree);
	u32 *bundles = must_alloc(model->cluster->node_count, sizeof(*bundles));

	for (u32 i = 0; i < job->worker_count; i++) {
		u32 *index = &bundles[model_rack(model, job->workers[i])];
		struct bundle *bundle;

		if (job->workers[i] == model->trees[tree].reducer)
			continue;
		if (!*index) {
			plan_append(relaxation->bundles,
				    relaxation->bundle_count)
				->tree = tree;
			*index = relaxation->bundle_count;
		}
		bundle = &relaxation->bundles[*index - 1];
		*plan_append(bundle->workers, bundle->worker_count) =
			job->workers[i];
	}
	free(bundles);
}

static void add_option(struct relaxation *relaxation, struct bundle *bundle,
		       u16 relay, u16 merger)
{
	*plan_append(relaxation->options, relaxation->option_count) =
		(struct option){ relay, merger };
	bundle->option_count++;
}

/*
 * If there are too many endpoints to try all: first the nearest, and then in
 * turns one on the path and a random one.
 */
static u16 pick_merger(struct model *model, const struct bundle *bundle,
		       u32 turn)
{
	u16 from = bundle->workers[0];

	if (!turn)
		return model_nearest(model, from)[0];
	if (turn % 2)
		return inart_any_between(model, bundle->tree, from,
					 model->trees[bundle->tree].reducer);
	return model
		->endpoints[model_random_below(model, model->endpoint_count)];
}

static void add_options(struct model *model, struct relaxation *relaxation,
			struct bundle *bundle, u32 most)
{
	u16 from = bundle->workers[0], to = model->trees[bundle->tree].reducer;

	bundle->first_option = relaxation->option_count;
	add_option(relaxation, bundle, NO_PEER, NO_PEER);
	for (u32 i = 0; i < ina_min(model->endpoint_count, most); i++) {
		u16 peer = model->endpoint_count <= most ?
				   model->endpoints[i] :
				   pick_merger(model, bundle, i);

		if (!model_may_stop(model, bundle->tree, peer))
			continue;
		add_option(relaxation, bundle, NO_PEER, peer);
		if (most > model->endpoint_count &&
		    model_has_ties(model, from, peer))
			add_option(relaxation, bundle,
				   inart_any_between(model, bundle->tree, from,
						     peer),
				   peer);
	}
	for (u32 i = 0; i < DETOURS && model_has_ties(model, from, to); i++)
		add_option(relaxation, bundle,
			   inart_any_between(model, bundle->tree, from, to),
			   NO_PEER);
}

struct relaxation *inart_relax(struct model *model, const struct forest *forest)
{
	struct relaxation *relaxation = must_alloc(1, sizeof(*relaxation));

	relaxation->columns = must_alloc(model->tree_count, sizeof(u16));
	memcpy(relaxation->columns, forest->columns,
	       model->tree_count * sizeof(u16));
	for (u32 tree = 0; tree < model->tree_count; tree++)
		if (forest->columns[tree])
			add_bundles(model, relaxation, tree);
	if (relaxation->bundle_count <= BUNDLES_MAX) {
		for (u32 i = 0; i < relaxation->bundle_count; i++)
			add_options(model, relaxation, &relaxation->bundles[i],
				    ina_max(OPTIONS_BUDGET /
						    relaxation->bundle_count,
					    OPTIONS_LEAST));
		if (inart_solve(model, relaxation, forest->rates[0]))
			return relaxation;
	}
	inart_free(relaxation);
	return NULL;
}

/*
 * Each worker has a slice of the bundle's chances, so that few are fractional,
 * as in a basic solution with variables for each worker.
 */
static struct option draw(struct model *model,
			  const struct relaxation *relaxation,
			  const struct bundle *bundle, u32 worker)
{
	double left = (worker + model_random(model)) / bundle->worker_count;
	u32 option = bundle->first_option;

	for (u32 i = 1; i < bundle->option_count; i++, option++) {
		left -= relaxation->chances[option];
		if (left < 0)
			break;
	}
	return relaxation->options[option];
}

/* An endpoint has one next hop for a reducer, so a path may be taken already. */
static void take_path(struct editor *editor, u32 tree, u16 worker, u16 relay)
{
	const struct vertex *vertices = editor_tree(editor, tree);
	u16 parent = vertices[worker].parent;

	if (!vertices[relay].flows)
		editor_place(editor, tree, relay, parent, false);
	if (!vertices[relay].merges && vertices[relay].parent == parent)
		editor_move(editor, tree, worker, relay);
}

void inart_round(struct editor *editor, const struct relaxation *relaxation,
		 struct forest *forest)
{
	struct model *model = editor->model;
	u16 *relays = must_alloc(model->flow_count, sizeof(*relays));
	u32 flow = 0;

	forest_reset(model, forest);
	memcpy(forest->columns, relaxation->columns,
	       model->tree_count * sizeof(u16));
	editor_open(editor, forest, forest->rates);
	for (u32 i = 0; i < relaxation->bundle_count; i++) {
		const struct bundle *bundle = &relaxation->bundles[i];

		for (u32 k = 0; k < bundle->worker_count; k++) {
			struct option option =
				draw(model, relaxation, bundle, k);

			relays[flow++] = option.relay;
			if (option.merger == NO_PEER)
				continue;
			editor_place(editor, bundle->tree, option.merger,
				     model->trees[bundle->tree].reducer, true);
			editor_move(editor, bundle->tree, bundle->workers[k],
				    option.merger);
		}
		editor_keep(editor);
	}
	flow = 0;
	for (u32 i = 0; i < relaxation->bundle_count; i++) {
		const struct bundle *bundle = &relaxation->bundles[i];

		for (u32 k = 0; k < bundle->worker_count; k++, flow++)
			if (relays[flow] != NO_PEER)
				take_path(editor, bundle->tree,
					  bundle->workers[k], relays[flow]);
		editor_keep(editor);
	}
	for (u32 tree = 0; tree < model->tree_count; tree++)
		if (model->routing == ROUTE_ANY && forest->columns[tree])
			inart_pin(editor, tree);
	editor_rate(editor, forest);
	free(relays);
}
