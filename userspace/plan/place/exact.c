// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Branch and bound over the host of every rank, for small cases. */
#include "internal.h"

#define RANKS_MAX 32
#define CUBE_RANKS_MAX 16
#define SMALL_CLUSTER 12
/* In steps and not in time, so that an answer can be had again. */
#define SMALL_CLUSTER_WORK 400000
#define WORK 30000

struct option {
	u32 site, room, ranks;
	u32 twin; /* an earlier option just like it, or CLUSTER_NONE */
	bool idle;
};

struct search {
	struct attempt *attempt;
	const struct place_cost *floor;
	struct option options[RANKS_MAX];
	u32 count, most_room;
	bool cube;
	long work;

	/* Of each rank, those that come before it in the chain. */
	struct partner earlier[RANKS_MAX][PLACE_DEGREE_MAX];
	u32 degree[RANKS_MAX];

	u32 sites[RANKS_MAX];
	u32 hosts, idle, open_room; /* room that is left on those hosts */
};

static bool are_twins(const struct placer *placer, const struct option *left,
		      const struct option *right)
{
	const struct site *a = &placer->sites[left->site];
	const struct site *b = &placer->sites[right->site];

	return left->room == right->room && left->idle == right->idle &&
	       a->free == b->free && a->domain[1] == b->domain[1] &&
	       a->link_gbps == b->link_gbps &&
	       placer->domains[left->site].spare_gbps ==
		       placer->domains[right->site].spare_gbps;
}

static void add_option(struct search *search, const struct share *share)
{
	const struct placer *placer = search->attempt->placer;
	struct option *option = &search->options[search->count];

	*option = (struct option){
		.site = share->site,
		.room = share->gpus,
		.twin = CLUSTER_NONE,
		.idle = site_is_idle(&placer->sites[share->site]),
	};
	for (u32 i = 0; i < search->count; i++)
		if (are_twins(placer, &search->options[i], option))
			option->twin = i;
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
 * Where the order of ranks does not matter, or no order beats that of the
 * sites, only that one is tried. All corners of a whole cube are alike, so
 * rank 0 takes the first host.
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
		place_offer(attempt, search->sites);
		return;
	}
	rank = attempt->chain[depth];
	for (u32 i = first; i < search->count && search->work > 0; i++) {
		struct option *option = &search->options[i];
		double more = traffic;

		if (option->ranks == option->room ||
		    (option->twin != CLUSTER_NONE &&
		     !search->options[option->twin].ranks))
			continue;
		search->work--;
		for (u32 j = 0; j < search->degree[rank]; j++)
			if (search->sites[search->earlier[rank][j].rank] !=
			    option->site)
				more += search->earlier[rank][j].traffic;
		search->sites[rank] = option->site;
		put(search, option, 1);
		if (may_win(search, ranks - depth - 1, more))
			descend(search, depth + 1,
				first_option(search, depth, first, i), more);
		put(search, option, -1);
	}
}

bool place_search(struct attempt *attempt, const struct share *shares,
		  u32 count, const struct place_cost *floor)
{
	struct search search = {
		.attempt = attempt,
		.floor = floor,
		.cube = attempt->job->collective == PLACE_HALVING_DOUBLING,
		.work = attempt->placer->site_count <= SMALL_CLUSTER ?
				SMALL_CLUSTER_WORK :
				WORK,
	};

	if (attempt->job->gpus > (search.cube ? CUBE_RANKS_MAX : RANKS_MAX))
		return false;
	for (u32 i = 0; i < count; i++)
		add_option(&search, &shares[i]);
	if (search.cube)
		find_earlier(&search);
	descend(&search, 0, 0, 0);
	return search.work > 0;
}

void place_polish(struct attempt *attempt)
{
	const struct place_job *job = attempt->job;
	struct place_cost floor = attempt->cost;
	struct share shares[CUBE_RANKS_MAX];
	u32 count = 0;

	if (!attempt->found || floor.hosts == 1 ||
	    job->collective != PLACE_HALVING_DOUBLING)
		return;
	place_swap_ranks(attempt);
	if (job->gpus > CUBE_RANKS_MAX)
		return;
	for (u32 rank = 0; rank < job->gpus; rank++) {
		u32 i = 0;

		while (i < count && shares[i].site != attempt->sites[rank])
			i++;
		if (i == count)
			shares[count++] =
				(struct share){ attempt->sites[rank], 0 };
		shares[i].gpus++;
	}
	place_search(attempt, shares, count, &floor);
}
