// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An upper bound by conservation of flow in nested parts of the cluster: hosts,
 * racks, pods and so on up to the whole. What a part's workers send is saved by
 * merging in it, reaches a reducer in it, or crosses its links. Each part pools
 * the trees in two kinds: local, whose reducer it holds, and remote. So the
 * linear program grows with the parts, and not with parts times trees.
 * docs/design/planners.md has the proof.
 */
#include <math.h>
#include <stdlib.h>

#include <plan/route/lp.h>

#include "bound.h"

/* Hosts are level 0, and the whole cluster is the last. */
#define LEVELS 6

enum kind {
	LOCAL,
	REMOTE,
	KINDS
};

/* A part's rows. */
enum {
	BALANCE, /* by kind: sent + entering = saved + arrived + leaving */
	CROSSING = BALANCE + KINDS, /* by kind: a whole flow must cross */
	LINKS = CROSSING + KINDS,
	SAVED, /* no more than its own endpoints and its parts save */
	NESTED, /* what its parts save locally, it saves locally too */
	PART_ROWS
};

struct part {
	u32 rows, parent;
	u32 *workers; /* by job */
	double links, saving;
};

struct program {
	struct model *model;
	const struct cluster *cluster;
	struct lp lp;
	struct part *parts;
	u32 part_count;
	u32 *part_of[LEVELS]; /* by node; CLUSTER_NONE above the level */
};

static u32 level_of(const struct program *program, u32 node)
{
	return ina_min(program->cluster->nodes[node].level, LEVELS - 1);
}

/* Joins the ends of each link at or below @level, unless both are on one level. */
static void join_level(const struct program *program, u32 level, u32 *leaders)
{
	const struct cluster *cluster = program->cluster;

	if (level == LEVELS - 1)
		memset(leaders, 0, cluster->node_count * sizeof(*leaders));
	for (u32 i = 0; i < cluster->link_count; i++) {
		const u32 *ends = cluster->links[i].ends;
		u32 a = level_of(program, ends[0]);
		u32 b = level_of(program, ends[1]);

		if (a != b && ina_max(a, b) <= level)
			leaders[plan_find_leader(leaders, ends[0])] =
				plan_find_leader(leaders, ends[1]);
	}
}

static u32 new_part(struct program *program)
{
	struct part *part = &program->parts[program->part_count++];

	part->parent = CLUSTER_NONE;
	part->workers = must_alloc(program->model->job_count, sizeof(u32));
	return program->part_count - 1;
}

/* Only what holds a rank or an endpoint is a part. */
static void add_parts(struct program *program, u32 level, u32 *leaders)
{
	const struct cluster *cluster = program->cluster;
	u32 *part_of = must_alloc(cluster->node_count, sizeof(*part_of));

	memset(part_of, 0xff, cluster->node_count * sizeof(*part_of));
	program->part_of[level] = part_of;
	for (u32 node = 0; node < cluster->node_count; node++) {
		u32 *part = &part_of[plan_find_leader(leaders, node)];

		if (level_of(program, node) > level ||
		    (program->model->peer_of[node] == NO_PEER &&
		     !cluster->nodes[node].aggregate_gbps))
			continue;
		if (*part == CLUSTER_NONE)
			*part = new_part(program);
		if (level_of(program, node) < level)
			program->parts[program->part_of[level - 1][node]]
				.parent = *part;
	}
	for (u32 node = 0; node < cluster->node_count; node++)
		part_of[node] = part_of[plan_find_leader(leaders, node)];
}

static int by_value(const void *a, const void *b)
{
	u64 left = *(const u64 *)a, right = *(const u64 *)b;

	return (left > right) - (left < right);
}

/* Links that carry the same hops count once, with the narrowest's capacity. */
static void add_links(struct program *program, u32 level)
{
	const struct cluster *cluster = program->cluster;
	struct model *model = program->model;
	const u32 *part_of = program->part_of[level];
	u64 *crossings = must_alloc(2 * cluster->link_count, sizeof(u64));
	u32 count = 0;

	for (u32 i = 0; i < 2 * cluster->link_count; i++) {
		const u32 *ends = cluster->links[i / 2].ends;
		u64 part = part_of[ends[i % 2]];

		if (part != CLUSTER_NONE &&
		    part_of[ends[0]] != part_of[ends[1]])
			crossings[count++] = part << 32 |
					     (model->has_all_endpoints ?
						      model->narrowest[i / 2] :
						      i / 2);
	}
	qsort(crossings, count, sizeof(u64), by_value);
	for (u32 i = 0; i < count; i++)
		if (!i || crossings[i] != crossings[i - 1])
			program->parts[crossings[i] >> 32].links +=
				model_link_capacity(model, (u32)crossings[i]);
	free(crossings);
}

/* To save k flows an endpoint takes in k + 1, and k is less than the senders. */
static double most_saved(const struct model *model, u32 node)
{
	double intake =
		fmin(model->cluster->nodes[node].aggregate_gbps / model->unit,
		     model_node_capacity(model, node));
	u16 peer = model->peer_of[node];
	u32 senders = 0;

	for (u32 i = 0; i < model->job_count; i++)
		if (peer == NO_PEER ||
		    model->jobs[i].ranks[peer] == CLUSTER_NONE)
			senders = ina_max(senders, model->jobs[i].worker_count);
	return senders > 1 ? intake * (senders - 1) / senders : 0;
}

static struct part *part_at(const struct program *program, u32 level, u32 node)
{
	return &program->parts[program->part_of[level][node]];
}

static void find_parts(struct program *program)
{
	const struct cluster *cluster = program->cluster;
	const struct model *model = program->model;
	u32 *leaders = must_alloc(cluster->node_count, sizeof(*leaders));

	program->parts =
		must_alloc(LEVELS * cluster->node_count, sizeof(struct part));
	for (u32 node = 0; node < cluster->node_count; node++)
		leaders[node] = node;
	for (u32 level = 0; level < LEVELS; level++) {
		join_level(program, level, leaders);
		add_parts(program, level, leaders);
		add_links(program, level);
	}
	free(leaders);
	for (u32 node = 0; node < cluster->node_count; node++) {
		u32 level = level_of(program, node);
		struct part *part;

		if (program->part_of[level][node] == CLUSTER_NONE)
			continue;
		part = part_at(program, level, node);
		part->saving += most_saved(model, node);
		if (!level)
			part->links = fmin(part->links,
					   model_node_capacity(model, node));
	}
	for (u32 j = 0; j < model->job_count; j++)
		for (u32 i = 0; i < model->jobs[j].worker_count * LEVELS; i++)
			part_at(program, i % LEVELS,
				model->peers[model->jobs[j].workers[i / LEVELS]]
					.node)
				->workers[j]++;
}

static void add_rows(struct lp *lp, struct part *part)
{
	part->rows = lp->row_count;
	for (u32 kind = 0; kind < KINDS; kind++)
		lp_row(lp, 0, 0);
	for (u32 kind = 0; kind < KINDS; kind++)
		lp_row(lp, 0, INFINITY);
	lp_row(lp, -INFINITY, part->links);
	lp_row(lp, -INFINITY, part->saving);
	lp_row(lp, 0, INFINITY);
}

/* For one kind of trees: what enters the part, leaves it, and is saved in it. */
static void add_flows(struct program *program, const struct part *part,
		      enum kind kind)
{
	struct lp *lp = &program->lp;

	for (u32 entering = 0; entering < 2; entering++) {
		lp_column(lp, 0, INFINITY);
		lp_add(lp, part->rows + BALANCE + kind, entering ? 1 : -1);
		lp_add(lp, part->rows + CROSSING + kind,
		       entering == (kind == LOCAL));
		lp_add(lp, part->rows + LINKS, 1);
	}
	lp_column(lp, 0, INFINITY);
	lp_add(lp, part->rows + BALANCE + kind, -1);
	lp_add(lp, part->rows + SAVED, 1);
	lp_add(lp, part->rows + NESTED, kind == LOCAL);
	if (part->parent == CLUSTER_NONE)
		return;
	lp_add(lp, program->parts[part->parent].rows + SAVED, -1);
	lp_add(lp, program->parts[part->parent].rows + NESTED,
	       -(kind == LOCAL));
}

/* The rate counts every tree as remote, and each tree corrects its own parts. */
static u32 add_rate(struct program *program)
{
	struct model *model = program->model;
	struct lp *lp = &program->lp;
	u32 rate = lp_column(lp, -1, model->ceiling);

	for (u32 job = 0; job < model->job_count; job++) {
		lp_add(lp, job, -1);
		for (u32 i = 0; i < program->part_count; i++) {
			const struct part *part = &program->parts[i];

			lp_add(lp, part->rows + BALANCE + REMOTE,
			       part->workers[job]);
			lp_add(lp, part->rows + CROSSING + REMOTE,
			       -!!part->workers[job]);
		}
	}
	return rate;
}

/* The tree's rate, and what arrives at its reducer. */
static void add_tree(struct program *program, const struct model_tree *tree)
{
	const struct model *model = program->model;
	u32 node = model->peers[tree->reducer].node;
	struct lp *lp = &program->lp;

	lp_column(lp, 0, INFINITY);
	lp_add(lp, tree->job, 1);
	for (u32 level = 0; level < LEVELS; level++) {
		const struct part *part = part_at(program, level, node);
		int workers = part->workers[tree->job];
		int senders = workers - tree->reducer_works;

		lp_add(lp, part->rows + BALANCE + REMOTE, -workers);
		lp_add(lp, part->rows + CROSSING + REMOTE, !!workers);
		lp_add(lp, part->rows + BALANCE + LOCAL, senders);
		lp_add(lp, part->rows + CROSSING + LOCAL,
		       -(senders < (int)tree->senders));
	}
	lp_column(lp, 0, INFINITY);
	for (u32 level = 0; level < LEVELS; level++)
		lp_add(lp,
		       part_at(program, level, node)->rows + BALANCE + LOCAL,
		       -1);
}

double bound_by_cuts(struct model *model)
{
	struct program program = { .model = model, .cluster = model->cluster };
	struct lp *lp = &program.lp;
	double bound;
	u32 rate;

	find_parts(&program);
	for (u32 job = 0; job < model->job_count; job++)
		lp_row(lp, 0, 0);
	for (u32 i = 0; i < program.part_count; i++)
		add_rows(lp, &program.parts[i]);
	for (u32 i = 0; i < program.part_count * KINDS; i++)
		add_flows(&program, &program.parts[i / KINDS], i % KINDS);
	for (u32 tree = 0; tree < model->tree_count; tree++)
		add_tree(&program, &model->trees[tree]);
	rate = add_rate(&program);
	bound = lp_solve(lp) ? lp->values[rate] : model->ceiling;
	lp_free(lp);
	for (u32 i = 0; i < program.part_count; i++)
		free(program.parts[i].workers);
	for (u32 level = 0; level < LEVELS; level++)
		free(program.part_of[level]);
	free(program.parts);
	return bound;
}
