// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A greedy plan first, then branch and bound over the hosts to empty, and last
 * over the further jobs that move only to make room.
 */
#include <math.h>
#include <stdlib.h>

#include "defrag.h"
#include "repack.h"

/* Budgets count hosts looked at, and not time, so that answers are reproducible. */
#define GREEDY_WORK 400000000L
#define SEARCH_WORK 20000000L

struct state {
	struct repack repack;
	struct defrag_plan *plan;
	bool found;
	u32 wanted;
	u32 *hosts, count; /* that could be idle, the lightest first */
	double *weights; /* prefix sums of those hosts' weights */
	u32 limit; /* of moves */
	/* Also move jobs from other hosts, to make room. */
	bool makes_room;
};

static void drop_moves(struct defrag_plan *plan)
{
	for (u32 i = 0; i < plan->count; i++)
		free(plan->moves[i].to);
	free(plan->moves);
	plan->moves = NULL;
	plan->count = 0;
}

static void keep_plan(struct state *state)
{
	const struct repack *repack = &state->repack;
	struct defrag_plan *plan = state->plan;

	drop_moves(plan);
	for (u32 i = 0; i < repack->running->count; i++) {
		u32 parts = repack->running->jobs[i].count, *to;

		if (!repack->evictions[i])
			continue;
		to = memcpy(must_alloc(parts, sizeof(*to)), repack->to[i],
			    parts * sizeof(*to));
		*plan_append(plan->moves, plan->count) =
			(struct defrag_move){ i, to };
	}
	state->found = true;
}

static bool is_done(const struct state *state)
{
	return state->repack.work <= 0 ||
	       (state->found && state->plan->count <= state->plan->bound);
}

static void empty_hosts(struct state *state, u32 first, u32 count, int change)
{
	for (u32 i = first; i < first + count; i++) {
		struct bin *bin = &state->repack.bins[state->hosts[i]];

		bin->closed = change > 0;
		for (u32 j = 0; j < bin->job_count; j++)
			repack_evict(&state->repack, bin->jobs[j], change);
		state->repack.work -= 4 + 4 * bin->job_count;
	}
}

/* Takes hosts in batches, and halves a batch that does not fit. */
static void plan_greedily(struct state *state)
{
	u32 next = 0, left = state->wanted, batch = left;

	state->repack.work = GREEDY_WORK;
	while (left && next + left <= state->count && state->repack.work > 0) {
		empty_hosts(state, next, batch, 1);
		if (repack_fits(&state->repack, false)) {
			next += batch;
			left -= batch;
			batch = ina_min(2 * batch, left);
		} else {
			empty_hosts(state, next, batch, -1);
			next += batch == 1;
			batch = (batch + 1) / 2;
		}
	}
	if (!left)
		keep_plan(state);
	for (u32 i = 0; i < next; i++)
		if (state->repack.bins[state->hosts[i]].closed)
			empty_hosts(state, i, 1, -1);
}

static void make_room(struct state *state, u32 first)
{
	struct repack *repack = &state->repack;

	if (!state->makes_room || repack->moves == state->limit) {
		if (repack_fits(repack, true)) {
			keep_plan(state);
			state->limit = repack->moves - 1;
		}
		return;
	}
	for (u32 i = first; i < repack->running->count && !is_done(state);
	     i++) {
		repack->work--;
		if (repack->evictions[i] || repack->running->jobs[i].pinned)
			continue;
		repack_evict(repack, i, 1);
		make_room(state, i + 1);
		repack_evict(repack, i, -1);
	}
}

/*
 * Chooses @left more hosts to empty. The sum of their weights is a lower bound
 * on the jobs that must move, and prunes the search.
 */
static void pick_hosts(struct state *state, u32 first, u32 left, double weight)
{
	const double *weights = state->weights;

	if (!left) {
		make_room(state, 0);
		return;
	}
	for (u32 i = first;
	     i + left <= state->count && !is_done(state) &&
	     weight + weights[i + left] - weights[i] < state->limit + 1e-6;
	     i++) {
		empty_hosts(state, i, 1, 1);
		if (state->repack.moves <= state->limit)
			pick_hosts(state, i + 1, left - 1,
				   weight + weights[i + 1] - weights[i]);
		empty_hosts(state, i, 1, -1);
	}
}

/* Returns whether the search finished within its budget. */
static bool search(struct state *state)
{
	struct defrag_plan *plan = state->plan;
	u32 movable = 0;

	for (u32 i = 0; i < state->repack.running->count; i++)
		movable += !state->repack.running->jobs[i].pinned;
	plan->bound = ceil(state->weights[state->wanted] - 1e-6);
	plan_greedily(state);
	state->repack.work = SEARCH_WORK;
	state->limit = state->found ? plan->count - 1 : movable;
	pick_hosts(state, 0, state->wanted, 0);
	state->repack.work = SEARCH_WORK;
	state->makes_room = true;
	while (!is_done(state) && plan->bound <= movable) {
		state->limit = plan->bound;
		pick_hosts(state, 0, state->wanted, 0);
		plan->bound += !is_done(state);
	}
	return state->repack.work > 0;
}

static u32 busy_gpus(const struct repack *repack, u32 host)
{
	return repack->cluster->nodes[host].gpus - repack->bins[host].gpus;
}

static int lightest_first(const void *left, const void *right, void *context)
{
	const struct repack *repack = context;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	if (repack->bins[a].weight != repack->bins[b].weight)
		return repack->bins[a].weight < repack->bins[b].weight ? -1 : 1;
	return (int)(busy_gpus(repack, a) - busy_gpus(repack, b)) ?:
								    (int)(a - b);
}

static void list_hosts(struct state *state)
{
	struct repack *repack = &state->repack;
	u32 hosts = repack->cluster->hosts;

	state->hosts = must_alloc(hosts, sizeof(*state->hosts));
	state->weights = must_alloc(hosts + 1, sizeof(*state->weights));
	for (u32 i = 0; i < hosts; i++)
		if (!repack->bins[i].fixed)
			state->hosts[state->count++] = i;
	qsort_r(state->hosts, state->count, sizeof(u32), lightest_first,
		repack);
	for (u32 i = 0; i < state->count; i++)
		state->weights[i + 1] = state->weights[i] +
					repack->bins[state->hosts[i]].weight;
}

/*
 * An upper bound on idle hosts: how many of the smallest the free GPUs would
 * add up to.
 */
static u32 most_idle(const struct state *state)
{
	const struct repack *repack = &state->repack;
	u32 sizes[CLUSTER_GPUS_MAX + 1] = {}, most = 0;
	u64 spare = 0;

	/* A job that leaves a drained host frees nothing. */
	for (u32 i = 0; i < repack->cluster->hosts; i++)
		spare += repack->bins[i].closed ? 0 : repack->bins[i].gpus;
	for (u32 i = 0; i < state->count; i++)
		sizes[repack->cluster->nodes[state->hosts[i]].gpus]++;
	for (u32 size = 1; size <= CLUSTER_GPUS_MAX; size++) {
		u32 hosts = ina_min(sizes[size], spare / size);

		most += hosts;
		spare -= (u64)hosts * size;
	}
	return most;
}

static void count_idle(struct state *state)
{
	struct repack *repack = &state->repack;
	struct defrag_plan *plan = state->plan;

	for (u32 i = 0; i < plan->count; i++) {
		const struct defrag_move *move = &plan->moves[i];
		const struct running_job *job =
			&repack->running->jobs[move->job];

		repack_evict(repack, move->job, 1);
		for (u32 j = 0; j < job->count; j++)
			repack->bins[move->to[j]].gpus -= job->parts[j].gpus;
	}
	for (u32 host = 0; host < repack->cluster->hosts; host++) {
		const struct bin *bin = &repack->bins[host];

		if (bin->fixed)
			continue;
		plan->idle_before += !bin->job_count;
		plan->idle_after += !busy_gpus(repack, host);
		if (bin->job_count && !busy_gpus(repack, host))
			*plan_append(plan->freed, plan->freed_count) = host;
	}
}

static int find_plan(struct state *state, char error[PLAN_ERROR_BYTES])
{
	u32 wanted = state->wanted, most = most_idle(state);
	bool ended;

	if (state->count < wanted)
		return plan_explain(
			error, -ENOSPC,
			"only %u could be; the others are drained, or hold a pinned or unlisted job",
			state->count);
	if (most < wanted)
		return plan_explain(error, -ENOSPC,
				    "all free GPUs together make only %u",
				    most);
	ended = search(state);
	if (!state->found)
		return plan_explain(
			error, -ENOSPC, "%s fits the jobs into the other hosts",
			ended ? "no plan" : "no plan that was tried");
	count_idle(state);
	return 0;
}

int defrag(const struct cluster *cluster, const struct running_jobs *running,
	   u32 wanted, struct defrag_plan *plan, char error[PLAN_ERROR_BYTES])
{
	struct state state = { .plan = plan, .wanted = wanted };
	int err;

	*plan = (struct defrag_plan){};
	repack_init(&state.repack, cluster, running);
	list_hosts(&state);
	err = find_plan(&state, error);
	if (err)
		plan_explain(error, err, "%u host%s cannot be idle: %s", wanted,
			     wanted == 1 ? "" : "s", error);
	free(state.weights);
	free(state.hosts);
	repack_free(&state.repack);
	return err;
}

void defrag_free(struct defrag_plan *plan)
{
	drop_moves(plan);
	free(plan->freed);
}
