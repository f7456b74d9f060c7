// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The relaxation of InArt's second phase, which minimises the time 1/f. */
#include <math.h>
#include <stdlib.h>

#include <plan/route/lp.h>
#include <plan/route/model/hop.h>

#include "program.h"

/* The solver's time grows steeply, so bundles are solved in batches of this size. */
#define BUNDLES_AT_ONCE 100

struct program {
	struct model *model;
	struct lp lp;
	u32 *rows; /* by limit, plus one */
	double rate; /* that phase 1 expects */
	/* By limit: the load of the bundles solved so far. */
	double *fixed_loads;
	/* add_load() adds to @fixed_loads, and not to the program */
	bool fixing;
};

static void add_load(struct program *program, u32 limit, double load)
{
	double capacity = program->model->capacities[limit];

	if (program->fixing)
		program->fixed_loads[limit] += load;
	if (program->fixing || isinf(capacity) || !load)
		return;
	if (!program->rows[limit])
		program->rows[limit] = lp_row(&program->lp, -INFINITY, 0) + 1;
	lp_add(&program->lp, program->rows[limit] - 1,
	       load / fmax(capacity, 1e-6));
}

static void add_fixed_route(struct program *program, u16 a, u16 b, double load,
			    u32 but)
{
	struct model *model = program->model;
	const struct route_step *steps = model_steps(model, b);
	u32 node = model->peers[a].node;

	while (steps[node].link != CLUSTER_NONE) {
		u32 link = steps[node].link,
		    limit = model_link_limit(model, link);

		if (limit != but)
			add_load(program, limit, load);
		node = cluster_other_end(&model->cluster->links[link], node);
	}
}

static void add_hop(struct program *program, u16 a, u16 b, double load, u32 but)
{
	struct model *model = program->model;
	const struct hop *hop = model_hop(model, a, b);

	/* inart_pin() will hold the hop to that route. */
	if (model->routing == ROUTE_ANY && model_has_ties(model, a, b) &&
	    model_between(model, a, b)->between_count) {
		add_fixed_route(program, a, b, load, but);
		return;
	}
	for (u32 i = 0; i < hop->use_count; i++)
		if (hop->uses[i].limit != but || but == NO_PATH)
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
		       const struct option *option, double share, double chance)
{
	struct model *model = program->model;
	double load = bundle->worker_count * share * chance;
	double flow_rate = program->rate * share;
	const struct model_tree *tree = &model->trees[bundle->tree];
	u16 stops[] = { option->relay, option->merger, tree->reducer };
	u16 from = bundle->workers[0];
	u32 link = model_access_link(model, from);
	u32 own = link == CLUSTER_NONE ? NO_PATH :
					 model_link_limit(model, link);

	for (u32 i = 0; i < 3; i++) {
		if (stops[i] == NO_PEER)
			continue;
		add_hop(program, from, stops[i], load, own);
		from = stops[i];
		if (from != option->merger)
			continue;
		add_load(program, model->peers[from].merging, load);
		/* Each flow pays for the sum as if as many joined it as fit. */
		load /= fmin(
			tree->senders,
			fmax(2, model->capacities[model->peers[from].merging] /
					flow_rate));
	}
}

/* The workers' own links carry the same whatever is chosen. */
static void fix_access_loads(struct program *program,
			     const struct bundle *bundle, double share)
{
	for (u32 i = 0; i < bundle->worker_count; i++) {
		u32 link =
			model_access_link(program->model, bundle->workers[i]);

		if (link != CLUSTER_NONE)
			program->fixed_loads[model_link_limit(program->model,
							      link)] += share;
	}
}

static void build_lp(struct program *program,
		     const struct relaxation *relaxation,
		     const struct bundle *bundle, const struct bundle *end)
{
	struct model *model = program->model;
	struct lp *lp = &program->lp;

	for (; bundle < end; bundle++) {
		double share = share_of(model, relaxation, bundle->tree);
		u32 row = lp_row(lp, 1, 1);

		for (u32 i = 0; i < bundle->option_count; i++) {
			lp_column(lp, 0, INFINITY);
			lp_add(lp, row, 1);
			add_column(
				program, bundle,
				&relaxation->options[bundle->first_option + i],
				share, 1);
		}
		fix_access_loads(program, bundle, share);
	}
	lp_column(lp, 0, 1);
	lp_add(lp, lp_row(lp, 1, 1), 1);
	for (u32 limit = 0; limit < model->limit_count; limit++)
		add_load(program, limit, program->fixed_loads[limit]);
	lp_column(lp, 1, INFINITY);
	for (u32 limit = 0; limit < model->limit_count; limit++)
		lp_add(lp, program->rows[limit] - 1, -1);
}

static void fix_solution(struct program *program, struct relaxation *relaxation,
			 const struct bundle *bundle, const struct bundle *end)
{
	const double *value = program->lp.values;

	program->fixing = true;
	for (; bundle < end; bundle++) {
		for (u32 i = 0; i < bundle->option_count; i++, value++) {
			u32 option = bundle->first_option + i;

			relaxation->chances[option] = *value;
			add_column(program, bundle,
				   &relaxation->options[option],
				   share_of(program->model, relaxation,
					    bundle->tree),
				   *value);
		}
	}
	program->fixing = false;
}

bool inart_solve(struct model *model, struct relaxation *relaxation,
		 double rate)
{
	struct program program = {
		.model = model,
		.rate = rate,
		.fixed_loads = must_alloc(model->limit_max, sizeof(double)),
	};
	u32 count = relaxation->bundle_count;
	bool solved = true;

	relaxation->chances =
		must_alloc(relaxation->option_count, sizeof(double));
	for (u32 i = 0; solved && i < count; i += BUNDLES_AT_ONCE) {
		const struct bundle *first = &relaxation->bundles[i];
		const struct bundle *end =
			first + ina_min(BUNDLES_AT_ONCE, count - i);

		program.rows = must_alloc(model->limit_max, sizeof(u32));
		build_lp(&program, relaxation, first, end);
		solved = lp_solve(&program.lp);
		fix_solution(&program, relaxation, first, end);
		lp_free(&program.lp);
		free(program.rows);
	}
	free(program.fixed_loads);
	return solved;
}
