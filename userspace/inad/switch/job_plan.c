// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Under a plan, every host joins every switch of the plan, which tells the switch
 * its ranks. Switches that are adjacent in some tree join each other. A switch sends
 * to another only if that one's lease names the same plan, and otherwise straight to
 * the host. So two different plans cannot form a loop.
 */
#include <inad/joins/members.h>
#include <inad/joins/plan.h>
#include <inad/joins/plan_layout.h>
#include <inad/joins/plans.h>
#include <inad/net/netns.h>
#include <util/must.h>

#include "job.h"
#include "job_plan.h"

struct builder {
	const struct plan *plan;
	struct ina_fast_job *fast;
	const struct lease *lease[INA_RANKS_MAX]; /* by rank */
	u16 host[INA_RANKS_MAX]; /* likewise */
	const struct lease *peer[INA_RANKS_MAX + PLAN_SWITCHES_MAX]; /* by node */
	const struct lease *neighbour[INA_RANKS_MAX];
	u32 neighbours;
	bool overflows;
};

static bool is_host(const struct lease *lease)
{
	return !lease->parent && !lease->join.height;
}

bool job_holds_plan(u64 id)
{
	const struct plan *plan = plans_find(id);

	return plan && plan->self != PLAN_NONE;
}

/* A job follows a plan if any of its hosts names one that this switch holds. */
void job_choose_plan(struct job *job)
{
	const struct lease *lease;

	job->plan = 0;
	TAILQ_FOREACH(lease, &job->leases, link)
		if (is_host(lease) && job_holds_plan(lease->join.plan))
			job->plan = lease->join.plan;
}

static bool adjacent(const struct plan *plan, u32 node)
{
	for (u32 i = 0; i < plan->trees; i++)
		if (plan->tree[i].next[node] == plan->self ||
		    plan->tree[i].next[plan->self] == node)
			return true;
	return false;
}

void job_join_peers(struct job *job, const struct join_message *common)
{
	const struct plan *plan = plans_find(job->plan);
	struct ina_addr peer[PLAN_SWITCHES_MAX];
	struct join_message claim = *common;
	u32 count = 0;

	if (!plan) {
		members_leave(&job->peers);
		return;
	}
	for (u32 node = plan->hosts; node < plan->nodes; node++)
		if (adjacent(plan, node))
			peer[count++] = plan->addr[node];
	claim.plan = plan->id;
	claim.height = 1;
	claim.addr = plan->addr[plan->self];
	ina_ranks_fill(&claim.ranks, job->size);
	members_join(&job->peers, own_netns, peer, count, &claim);
}

static void place_lease(struct builder *builder, const struct lease *lease)
{
	u8 rank = ina_ranks_first(&lease->join.ranks);
	u32 node;

	if (!is_host(lease)) {
		node = plan_switch(builder->plan, &lease->join.addr);
		if (node != PLAN_NONE)
			builder->peer[node] = lease;
		return;
	}
	node = plan_host(builder->plan, &lease->join.addr);
	if (node == PLAN_NONE || builder->lease[rank])
		return;
	builder->lease[rank] = lease;
	builder->host[rank] = node;
}

/* The neighbour's index for @node, or for @rank itself if @node has no lease here. */
static u8 neighbour_for(struct builder *builder, u32 node, u32 rank)
{
	const struct lease *lease = builder->peer[node] ?: builder->lease[rank];

	for (u32 i = 0; i < builder->neighbours; i++)
		if (builder->neighbour[i] == lease)
			return i;
	if (builder->neighbours == INA_RANKS_MAX) {
		builder->overflows = true;
		return 0;
	}
	builder->neighbour[builder->neighbours] = lease;
	return builder->neighbours++;
}

/* The node just below this switch on the path from @host, or PLAN_NONE. */
static u32 child_toward(const struct plan *plan, const struct plan_tree *tree,
			u32 host)
{
	for (u32 node = host; node != PLAN_NONE; node = tree->next[node])
		if (tree->next[node] == plan->self)
			return node;
	return PLAN_NONE;
}

static void add_tree(struct builder *builder, const struct plan_tree *tree)
{
	struct ina_switch_job *job = &builder->fast->job;
	const struct plan *plan = builder->plan;
	struct ina_branch branch = {};

	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++) {
		u32 child = child_toward(plan, tree, builder->host[rank]);

		if (child == PLAN_NONE)
			continue;
		child = neighbour_for(builder, child, rank);
		ina_ranks_add(&branch.copies, child);
		/* At every switch the last tree sets the path back, so it has no loop. */
		ina_switch_plan_sender(job, rank, child);
		if (tree->merges[plan->self])
			ina_ranks_add(&branch.merged, rank);
	}
	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++) {
		if (builder->host[rank] != tree->reducer)
			continue;
		ina_switch_plan_reducer(
			job, rank,
			neighbour_for(builder, tree->next[plan->self], rank),
			&branch);
	}
}

static void add_trees(struct builder *builder)
{
	struct ina_switch_job *job = &builder->fast->job;
	const struct plan *plan = builder->plan;
	struct ina_ranks members = {};

	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++)
		if (builder->lease[rank])
			ina_ranks_add(&members, rank);
	ina_switch_plan_begin(job, &members);
	for (u32 i = 0; i < plan->trees; i++)
		if (plan->tree[i].next[plan->self] != PLAN_NONE)
			add_tree(builder, &plan->tree[i]);
}

/* Floats are added here only as a whole group of their reducer's layout. */
static void group_floats(struct job *job, const struct builder *builder,
			 u32 reducer)
{
	const struct plan_tree *tree =
		plan_tree(builder->plan, builder->host[reducer]);
	const struct ina_ranks *merged = &job->fast.job.branch[reducer].merged;
	struct ina_layout *layout = &job->layouts[reducer];
	u32 ranks = job->size - job->dedicated;
	struct ina_positions positions;

	ina_switch_plan_trim(&job->fast.job, reducer, ranks);
	if (!ina_ranks_empty(merged) &&
	    plan_layout(tree, builder->host, ranks, layout) &&
	    ina_layout_find(layout, ranks, merged, &positions))
		ina_ranks_add(&job->has_layout, reducer);
}

/* A layout depends on where every rank is, so it waits for all their leases. */
static void make_layouts(struct job *job, const struct builder *builder)
{
	if (!job->size || ina_ranks_count(&job->fast.job.members) != job->size)
		return;
	if (!job->layouts)
		job->layouts = must_alloc(1, job->size * sizeof(*job->layouts));
	for (u32 reducer = 0; reducer < job->size; reducer++)
		group_floats(job, builder, reducer);
}

static int by_device(const void *a, const void *b)
{
	u32 x = (*(const struct lease *const *)a)->via.ifindex;
	u32 y = (*(const struct lease *const *)b)->via.ifindex;

	return (x > y) - (x < y);
}

void job_plan_tables(struct job *job)
{
	struct builder builder = { .plan = plans_find(job->plan),
				   .fast = &job->fast };
	const struct lease *lease;

	memset(builder.host, 0xff, sizeof(builder.host));
	TAILQ_FOREACH(lease, &job->leases, link)
		if (lease->join.plan == job->plan && !lease->awaits_check)
			place_lease(&builder, lease);
	/* The first pass only finds the neighbours, which XDP needs sorted by device. */
	add_trees(&builder);
	qsort(builder.neighbour, builder.neighbours, sizeof(*builder.neighbour),
	      by_device);
	add_trees(&builder);
	ina_switch_plan_end(&job->fast.job, builder.neighbours,
			    builder.overflows);
	make_layouts(job, &builder);
	for (u32 i = 0; i < builder.neighbours; i++)
		job->fast.hop[i] = lease_hop(builder.neighbour[i]);
}
