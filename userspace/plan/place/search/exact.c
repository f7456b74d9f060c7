// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Branch and bound over the host of every rank, for small cases. */
#include <plan/place/state/state.h>

#include "collective.h"
#include "cost.h"
#include "exact.h"
#include "order.h"

#define RANKS_MAX 32
#define CUBE_RANKS_MAX 16
#define SMALL_CLUSTER 12
/* Budgets count steps, and not time, so that answers are reproducible. */
#define SMALL_CLUSTER_WORK 400000
#define WORK 30000

struct option {
	u32 gpu_host, room, ranks;
	u32 same_as; /* an earlier option just like it, or CLUSTER_NONE */
	bool idle;
};

struct search {
	struct attempt *attempt;
	const struct place_cost *floor;
	struct option options[RANKS_MAX];
	u32 count, most_room;
	bool cube;
	long work;

	/* By rank: its partners that come before it in the chain. */
	struct partner earlier[RANKS_MAX][PLACE_DEGREE_MAX];
	u32 degree[RANKS_MAX];

	u32 gpu_hosts[RANKS_MAX];
	u32 hosts, idle, open_room; /* room that is left on those hosts */
};

static bool are_equivalent(const struct placer *placer,
			   const struct option *left,
			   const struct option *right)
{
	const struct gpu_host *a = &placer->gpu_hosts[left->gpu_host];
	const struct gpu_host *b = &placer->gpu_hosts[right->gpu_host];

	return left->room == right->room && left->idle == right->idle &&
	       a->free == b->free && a->domain[1] == b->domain[1] &&
	       a->link_gbps == b->link_gbps &&
	       placer->domains[left->gpu_host].spare_gbps ==
		       placer->domains[right->gpu_host].spare_gbps;
}

static void add_option(struct search *search, const struct part *part)
{
	const struct placer *placer = search->attempt->placer;
	struct option *option = &search->options[search->count];

	*option = (struct option){
		.gpu_host = part->gpu_host,
		.room = part->gpus,
		.same_as = CLUSTER_NONE,
		.idle = gpu_host_is_idle(&placer->gpu_hosts[part->gpu_host]),
	};
	for (u32 i = 0; i < search->count; i++)
		if (are_equivalent(placer, &search->options[i], option))
			option->same_as = i;
	search->most_room = ina_max(search->most_room, option->room);
	search->count++;
}

static void find_earlier(struct search *search)
{
	u32 ranks = search->attempt->job->gpus;
	struct partner partners[PLACE_DEGREE_MAX];
	bool seen[RANKS_MAX] = {};

	for (u32 depth = 0; depth < ranks; depth++) {
		u32 rank = search->attempt->chain[depth];

		for (u32 i = place_partners(ranks, rank, partners); i--;)
			if (seen[partners[i].rank])
				search->earlier[rank][search->degree[rank]++] =
					partners[i];
		seen[rank] = true;
	}
}

static bool may_win(const struct search *search, u32 left, double traffic)
{
	const struct attempt *attempt = search->attempt;
	struct place_cost least = { .idle_opened = search->idle,
				    .hosts = search->hosts };
	int sign;

	if (left > search->open_room)
		least.hosts +=
			(left - search->open_room - 1) / search->most_room + 1;
	if (least.hosts > attempt->max_hosts)
		return false;
	if (!attempt->found)
		return true;
	sign = place_compare_hosts(attempt->order, &least, &attempt->cost);
	if (sign < 0 &&
	    place_compare_hosts(attempt->order, search->floor, &attempt->cost))
		return true;
	return sign <= 0 && traffic <= attempt->cost.traffic[0] + PLACE_EPSILON;
}

static void put(struct search *search, struct option *option, int change)
{
	if (option->ranks == (change < 0)) {
		search->hosts += change;
		search->idle += change * option->idle;
		search->open_room += change * option->room;
	}
	option->ranks += change;
	search->open_room -= change;
}

/*
 * The first option that the next rank may take, so that symmetric placements
 * are skipped. If no order of ranks beats that of the hosts, only that one is
 * tried. All corners of a full hypercube are alike, so rank 0 takes the first
 * host.
 */
static u32 first_option(const struct search *search, u32 depth, u32 first,
			u32 taken)
{
	const struct place_job *job = search->attempt->job;

	if (search->cube)
		return !depth && !(job->gpus & (job->gpus - 1)) ? taken : first;
	return !depth && job->collective == PLACE_PARAMETER_SERVER ? 0 : taken;
}

static void descend(struct search *search, u32 depth, u32 first, double traffic)
{
	struct attempt *attempt = search->attempt;
	u32 ranks = attempt->job->gpus, rank;

	if (depth == ranks) {
		search->work -= 2 * ranks;
		place_offer(attempt, search->gpu_hosts);
		return;
	}
	rank = attempt->chain[depth];
	for (u32 i = first; i < search->count && search->work > 0; i++) {
		struct option *option = &search->options[i];
		double more = traffic;

		if (option->ranks == option->room ||
		    (option->same_as != CLUSTER_NONE &&
		     !search->options[option->same_as].ranks))
			continue;
		search->work--;
		for (u32 j = 0; j < search->degree[rank]; j++)
			if (search->gpu_hosts[search->earlier[rank][j].rank] !=
			    option->gpu_host)
				more += search->earlier[rank][j].traffic;
		search->gpu_hosts[rank] = option->gpu_host;
		put(search, option, 1);
		if (may_win(search, ranks - depth - 1, more))
			descend(search, depth + 1,
				first_option(search, depth, first, i), more);
		put(search, option, -1);
	}
}

bool place_search(struct attempt *attempt, const struct part *parts, u32 count,
		  const struct place_cost *floor)
{
	struct search search = {
		.attempt = attempt,
		.floor = floor,
		.cube = attempt->job->collective == PLACE_HALVING_DOUBLING,
		.work = attempt->placer->gpu_host_count <= SMALL_CLUSTER ?
				SMALL_CLUSTER_WORK :
				WORK,
	};

	if (attempt->job->gpus > (search.cube ? CUBE_RANKS_MAX : RANKS_MAX))
		return false;
	for (u32 i = 0; i < count; i++)
		add_option(&search, &parts[i]);
	if (search.cube)
		find_earlier(&search);
	descend(&search, 0, 0, 0);
	return search.work > 0;
}

void place_refine_order(struct attempt *attempt)
{
	const struct place_job *job = attempt->job;
	struct place_cost floor = attempt->cost;
	struct part parts[CUBE_RANKS_MAX];
	u32 count = 0;

	if (!attempt->found || floor.hosts == 1 ||
	    job->collective != PLACE_HALVING_DOUBLING)
		return;
	place_swap_ranks(attempt);
	if (job->gpus > CUBE_RANKS_MAX)
		return;
	for (u32 rank = 0; rank < job->gpus; rank++) {
		u32 i = 0;

		while (i < count &&
		       parts[i].gpu_host != attempt->gpu_hosts[rank])
			i++;
		if (i == count)
			parts[count++] =
				(struct part){ attempt->gpu_hosts[rank], 0 };
		parts[i].gpus++;
	}
	place_search(attempt, parts, count, &floor);
}
