// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An upper bound by linear programming. Contributions are a divisible flow that
 * may take any path, and shrinks where it is merged. Every plan is a solution,
 * so none beats the optimum. Each tree is a commodity of its own. If that
 * program is too large, a job's trees form one commodity, which only loosens
 * the bound.
 */
#include <math.h>
#include <stdlib.h>

#include <plan/route/lp.h>

#include "bound.h"

#define ARCS_BY_TREE 2500
#define ARCS_BY_JOB 5000

struct program {
	struct model *model;
	const struct cluster *cluster;
	struct lp lp;
	bool by_tree;
	/* Shared by all commodities. */
	u32 *link_rows, *ingress_rows, *merging_rows;
	/* One commodity's rows, by node: what it receives and what it sends. */
	u32 *in, *out, *onward;
};

static u32 limit_row(struct program *program, double capacity)
{
	return isinf(capacity) ? CLUSTER_NONE :
				 lp_row(&program->lp, -INFINITY, capacity);
}

static bool matters(const struct program *program, u32 node)
{
	return node >= program->cluster->hosts ||
	       program->cluster->nodes[node].aggregate_gbps ||
	       program->model->peer_of[node] != NO_PEER;
}

static bool is_arc(const struct program *program, u32 link)
{
	const u32 *ends = program->cluster->links[link].ends;

	return matters(program, ends[0]) && matters(program, ends[1]);
}

static void add_limits(struct program *program)
{
	const struct cluster *cluster = program->cluster;
	struct model *model = program->model;

	for (u32 i = 0; i < cluster->link_count; i++)
		if (is_arc(program, i))
			program->link_rows[i] = limit_row(
				program, model_link_capacity(model, i));
	for (u32 i = 0; i < cluster->node_count; i++) {
		const struct cluster_node *node = &cluster->nodes[i];

		program->ingress_rows[i] = limit_row(
			program, node->is_switch || !matters(program, i) ?
					 INFINITY :
					 node->ingress_gbps / model->unit);
		program->merging_rows[i] =
			limit_row(program, node->aggregate_gbps / model->unit ?:
						   INFINITY);
	}
}

/* A rank forwards nothing, so what it sends and takes in are counted apart. */
static void add_nodes(struct program *program, u32 tree)
{
	const struct cluster *cluster = program->cluster;
	struct model *model = program->model;
	struct lp *lp = &program->lp;

	for (u32 i = 0; i < cluster->node_count; i++) {
		u16 peer = model->peer_of[i];
		bool rank = peer != NO_PEER &&
			    model_has_rank(model, tree, peer);
		bool merges = !rank && cluster->nodes[i].aggregate_gbps;

		program->in[i] = program->out[i] = CLUSTER_NONE;
		program->onward[i] = CLUSTER_NONE;
		if (rank || merges || i >= cluster->hosts)
			program->in[i] = lp_row(lp, 0, 0);
		program->out[i] = rank ? lp_row(lp, 0, 0) : program->in[i];
		if (merges && i < cluster->hosts)
			program->onward[i] = lp_row(lp, 0, INFINITY);
	}
}

static void add_arc(struct program *program, u32 link, u32 from, u32 to)
{
	struct lp *lp = &program->lp;

	if (program->out[from] == CLUSTER_NONE ||
	    program->in[to] == CLUSTER_NONE)
		return;
	lp_column(lp, 0, INFINITY);
	lp_add(lp, program->out[from], -1);
	lp_add(lp, program->in[to], 1);
	lp_add(lp, program->onward[from], 1);
	lp_add(lp, program->link_rows[link], 1);
	lp_add(lp, program->ingress_rows[from], 1);
	lp_add(lp, program->ingress_rows[to], 1);
}

/* To save k flows an endpoint takes in k + 1, and k is less than @senders. */
static void add_merging(struct program *program, u32 senders)
{
	struct lp *lp = &program->lp;

	for (u32 i = 0; senders > 1 && i < program->cluster->node_count; i++) {
		if (!program->cluster->nodes[i].aggregate_gbps ||
		    program->in[i] != program->out[i])
			continue;
		lp_column(lp, 0, INFINITY);
		lp_add(lp, program->in[i], -1);
		lp_add(lp, program->merging_rows[i], senders / (senders - 1.0));
		lp_add(lp, program->onward[i], -1 / (senders - 1.0));
	}
}

/* The tree's rate, and the flows that reach its reducer beyond the first. */
static void add_tree(struct program *program, u32 index)
{
	struct model *model = program->model;
	const struct model_tree *tree = &model->trees[index];
	const struct model_job *job = model_job_of(model, index);
	u32 arrivals = program->in[model->peers[tree->reducer].node];
	struct lp *lp = &program->lp;
	u32 more = lp_row(lp, 0, INFINITY);

	lp_column(lp, 0, INFINITY);
	lp_add(lp, tree->job, 1);
	if (!tree->senders)
		return;
	for (u32 i = 0; i < job->worker_count; i++)
		lp_add(lp, program->out[model->peers[job->workers[i]].node],
		       job->workers[i] != tree->reducer);
	lp_add(lp, arrivals, -1);
	lp_add(lp, more, tree->senders - 1);
	lp_column(lp, 0, INFINITY);
	lp_add(lp, arrivals, -1);
	lp_add(lp, more, -1);
}

static void add_commodity(struct program *program, u32 first, u32 count)
{
	const struct cluster *cluster = program->cluster;
	u32 senders = 0;

	add_nodes(program, first);
	for (u32 i = 0; i < cluster->link_count; i++) {
		const u32 *ends = cluster->links[i].ends;

		for (u32 end = 0; end < 2 && is_arc(program, i); end++)
			add_arc(program, i, ends[end], ends[!end]);
	}
	for (u32 tree = first; tree < first + count; tree++) {
		add_tree(program, tree);
		senders = ina_max(senders, program->model->trees[tree].senders);
	}
	add_merging(program, senders);
}

static double solve(struct program *program)
{
	struct model *model = program->model;
	struct lp *lp = &program->lp;
	u64 arcs = 0;
	u32 rate;

	for (u32 i = 0; i < program->cluster->link_count; i++)
		arcs += is_arc(program, i);
	if (arcs * model->job_count > ARCS_BY_JOB)
		return model->ceiling;
	program->by_tree = arcs * model->tree_count <= ARCS_BY_TREE;
	for (u32 job = 0; job < model->job_count; job++)
		lp_row(lp, 0, 0);
	add_limits(program);
	for (u32 tree = 0, count; tree < model->tree_count; tree += count) {
		count = program->by_tree ?
				1 :
				model_job_of(model, tree)->tree_count;
		add_commodity(program, tree, count);
	}
	rate = lp_column(lp, -1, model->ceiling);
	for (u32 job = 0; job < model->job_count; job++)
		lp_add(lp, job, -1);
	return lp_solve(lp) ? lp->values[rate] : model->ceiling;
}

double bound_by_flows(struct model *model)
{
	u32 nodes = model->cluster->node_count;
	u32 *rows = must_alloc(5 * nodes + model->cluster->link_count,
			       sizeof(*rows));
	struct program program = {
		.model = model,
		.cluster = model->cluster,
		.ingress_rows = rows,
		.merging_rows = rows + nodes,
		.in = rows + 2 * nodes,
		.out = rows + 3 * nodes,
		.onward = rows + 4 * nodes,
		.link_rows = rows + 5 * nodes,
	};
	double bound = solve(&program);

	lp_free(&program.lp);
	free(rows);
	return bound;
}
