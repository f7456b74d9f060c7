// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * InArt's second phase: each flow goes direct or is merged at one endpoint, by
 * one of a few paths. The relaxation minimises the time 1/f. Workers of one
 * rack have the same choices, and so share their variables.
 */
#include <math.h>
#include <stdlib.h>

#include "lp.h"
#include "methods.h"

#define BUNDLES_MAX 10000
#define OPTIONS_BUDGET 6000
#define OPTIONS_LEAST 6
#define DETOURS 3 /* of a direct flow */

struct option {
	u16 relay, merger; /* either may be NO_SITE */
};

/* The flows from one rack to one reducer. */
struct bundle {
	u32 tree, first_option, option_count;
	u16 *workers;
	u32 worker_count;
};

struct relaxation {
	struct bundle *bundles;
	struct option *options;
	u32 bundle_count, option_count;
	u16 *columns;
	double *chances; /* by option */
};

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

/* A host's only link, or CLUSTER_NONE. */
static u32 access_link(const struct model *model, u16 site)
{
	const struct cluster_node *node =
		&model->cluster->nodes[model->sites[site].node];

	return node->link_count == 1 ? node->links[0] : CLUSTER_NONE;
}

static u32 rack_of(const struct model *model, u16 site)
{
	u32 link = access_link(model, site), node = model->sites[site].node;

	return link == CLUSTER_NONE ?
		       node :
		       cluster_other_end(&model->cluster->links[link], node);
}

static void add_bundles(struct model *model, struct relaxation *relaxation,
			u32 tree)
{
	const struct model_job *job = model_job_of(model, tree);
	u32 *bundles = plan_alloc(model->cluster->node_count, sizeof(*bundles));

	for (u32 i = 0; i < job->worker_count; i++) {
		u32 *index = &bundles[rack_of(model, job->workers[i])];
		struct bundle *bundle;

		if (job->workers[i] == model->trees[tree].reducer)
			continue;
		if (!*index) {
			plan_append(relaxation->bundles, relaxation->bundle_count)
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

static u16 any_between(struct model *model, u32 tree, u16 a, u16 b)
{
	const struct hop *hop = model_between(model, a, b);
	u16 site = hop->between_count ?
			   hop->between[model_below(model, hop->between_count)] :
			   NO_SITE;

	return model_may_stop(model, tree, site) ? site : NO_SITE;
}

static bool has_choice_of_path(struct model *model, u16 a, u16 b)
{
	return model_steps(model, b)[model->sites[a].node].paths > 1;
}

/* Where not all fit: the nearest, and then by turns one on the way and any. */
static u16 pick_merger(struct model *model, const struct bundle *bundle, u32 turn)
{
	u16 from = bundle->workers[0];

	if (!turn)
		return model_nearest(model, from)[0];
	if (turn % 2)
		return any_between(model, bundle->tree, from,
				   model->trees[bundle->tree].reducer);
	return model->endpoints[model_below(model, model->endpoint_count)];
}

static void add_options(struct model *model, struct relaxation *relaxation,
			struct bundle *bundle, u32 most)
{
	u16 from = bundle->workers[0], to = model->trees[bundle->tree].reducer;

	bundle->first_option = relaxation->option_count;
	add_option(relaxation, bundle, NO_SITE, NO_SITE);
	for (u32 i = 0; i < ina_min(model->endpoint_count, most); i++) {
		u16 site = model->endpoint_count <= most ?
				   model->endpoints[i] :
				   pick_merger(model, bundle, i);

		if (!model_may_stop(model, bundle->tree, site))
			continue;
		add_option(relaxation, bundle, NO_SITE, site);
		if (most > model->endpoint_count &&
		    has_choice_of_path(model, from, site))
			add_option(relaxation, bundle,
				   any_between(model, bundle->tree, from, site),
				   site);
	}
	for (u32 i = 0; i < DETOURS && has_choice_of_path(model, from, to); i++)
		add_option(relaxation, bundle,
			   any_between(model, bundle->tree, from, to), NO_SITE);
}

struct program {
	struct model *model;
	struct lp lp;
	u32 *rows; /* by limit, plus one */
};

static void add_load(struct program *program, u32 limit, double load)
{
	double capacity = program->model->capacities[limit];

	if (isinf(capacity))
		return;
	if (!program->rows[limit])
		program->rows[limit] = lp_row(&program->lp, -INFINITY, 0) + 1;
	lp_add(&program->lp, program->rows[limit] - 1,
	       load / fmax(capacity, 1e-6));
}

static void add_hop(struct program *program, u16 a, u16 b, double load, u32 but)
{
	const struct hop *hop = model_hop(program->model, a, b);

	for (u32 i = 0; i < hop->use_count; i++)
		if (hop->uses[i].limit != but || but == NO_WAY)
			add_load(program, hop->uses[i].limit,
				 load * hop->uses[i].flows);
}

static double share_of(const struct model *model,
		       const struct relaxation *relaxation, u32 tree)
{
	return (double)relaxation->columns[tree] /
	       model_job_of(model, tree)->columns;
}

static void add_column(struct program *program, const struct bundle *bundle,
		       const struct option *option, double load)
{
	struct model *model = program->model;
	const struct model_tree *tree = &model->trees[bundle->tree];
	u16 stops[] = { option->relay, option->merger, tree->reducer };
	u16 from = bundle->workers[0];
	u32 link = access_link(model, from);
	u32 own = link == CLUSTER_NONE ? NO_WAY : model_link_limit(model, link);

	for (u32 i = 0; i < 3; i++) {
		if (stops[i] == NO_SITE)
			continue;
		add_hop(program, from, stops[i], load, own);
		from = stops[i];
		if (from != option->merger)
			continue;
		add_load(program, model->sites[from].merging, load);
		/* Relaxed, each flow pays its part of the sum that leaves. */
		load /= tree->senders;
	}
}

/* The workers' own links carry the same whatever is chosen. */
static void add_access(struct program *program,
		       const struct relaxation *relaxation)
{
	struct model *model = program->model;

	lp_column(&program->lp, 0, 1);
	lp_add(&program->lp, lp_row(&program->lp, 1, 1), 1);
	for (u32 i = 0; i < relaxation->bundle_count; i++) {
		const struct bundle *bundle = &relaxation->bundles[i];

		for (u32 k = 0; k < bundle->worker_count; k++) {
			u32 link = access_link(model, bundle->workers[k]);

			if (link != CLUSTER_NONE)
				add_load(program, model_link_limit(model, link),
					 share_of(model, relaxation,
						  bundle->tree));
		}
	}
}

static bool solve(struct model *model, struct relaxation *relaxation)
{
	struct program program = { model, {},
				   plan_alloc(model->limit_max, sizeof(u32)) };
	struct lp *lp = &program.lp;
	bool solved;

	for (u32 i = 0; i < relaxation->bundle_count; i++) {
		const struct bundle *bundle = &relaxation->bundles[i];
		double load = bundle->worker_count *
			      share_of(model, relaxation, bundle->tree);
		u32 row = lp_row(lp, 1, 1);

		for (u32 k = 0; k < bundle->option_count; k++) {
			lp_column(lp, 0, INFINITY);
			lp_add(lp, row, 1);
			add_column(&program, bundle,
				   &relaxation->options[bundle->first_option + k],
				   load);
		}
	}
	add_access(&program, relaxation);
	lp_column(lp, 1, INFINITY);
	for (u32 limit = 0; limit < model->limit_count; limit++)
		lp_add(lp, program.rows[limit] - 1, -1);
	solved = lp_solve(lp);
	relaxation->chances = lp->values;
	lp->values = NULL;
	lp_free(lp);
	free(program.rows);
	return solved;
}

struct relaxation *inart_relax(struct model *model, const struct forest *forest)
{
	struct relaxation *relaxation = plan_alloc(1, sizeof(*relaxation));

	relaxation->columns = plan_alloc(model->tree_count, sizeof(u16));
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
		if (solve(model, relaxation))
			return relaxation;
	}
	inart_free(relaxation);
	return NULL;
}

static struct option draw(struct model *model,
			  const struct relaxation *relaxation,
			  const struct bundle *bundle)
{
	double left = model_chance(model);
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
	u16 *relays = plan_alloc(model->flow_count, sizeof(*relays));
	u32 flow = 0;

	forest_reset(model, forest);
	memcpy(forest->columns, relaxation->columns,
	       model->tree_count * sizeof(u16));
	editor_open(editor, forest, forest->rates);
	for (u32 i = 0; i < relaxation->bundle_count; i++) {
		const struct bundle *bundle = &relaxation->bundles[i];

		for (u32 k = 0; k < bundle->worker_count; k++) {
			struct option option = draw(model, relaxation, bundle);

			relays[flow++] = option.relay;
			if (option.merger == NO_SITE)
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
			if (relays[flow] != NO_SITE)
				take_path(editor, bundle->tree,
					  bundle->workers[k], relays[flow]);
		editor_keep(editor);
	}
	editor_rate(editor, forest);
	free(relays);
}
