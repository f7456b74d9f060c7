// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Spreads a job over several hosts. Each domain in turn is the scope of the
 * search. In the scopes that need the fewest hosts, it tries each split: a list
 * of how many ranks each host gets.
 */
#include <plan/place/state/state.h>

#include "choose.h"
#include "collective.h"
#include "cost.h"
#include "fewest.h"
#include "order.h"
#include "spread.h"

/* Each round avoids the links that the round before it overloaded. */
#define ROUNDS 12
#define ROUNDS_LARGE 4
#define LARGE_CLUSTER 2048
/*
 * A tier's budget, in hosts and ranks looked at. A scope's first split is
 * always tried.
 */
#define TIER_WORK 60000

struct spread {
	struct attempt *attempt;
	u32 *room; /* less than the attempt's, where a link was too slow */
	u32 *sorted, count; /* the hosts with room */
	u32 *grouped; /* those of each scope, from its first host's index */
	struct place_cost fewest;
	struct part *parts;
	u32 *sizes;

	struct domain *scope;
	u32 tier;
	long work;
	bool first_split;
	u32 *failed, failed_count; /* domains that were overloaded */
};

static bool may_leave(const struct placer *placer,
		      const struct gpu_host *gpu_host, u32 tier)
{
	for (u32 below = 0; below < tier; below++)
		if (placer->domains[gpu_host->domain[below]].blocked)
			return false;
	return true;
}

static void group_gpu_hosts(struct spread *spread, u32 tier)
{
	const struct placer *placer = spread->attempt->placer;

	for (u32 i = placer->tier_start[tier]; i < placer->tier_start[tier + 1];
	     i++)
		placer->domains[i].cursor = placer->domains[i].first;
	for (u32 i = 0; i < spread->count; i++) {
		const struct gpu_host *gpu_host =
			&placer->gpu_hosts[spread->sorted[i]];
		struct domain *scope = &placer->domains[gpu_host->domain[tier]];

		if (may_leave(placer, gpu_host, tier))
			spread->grouped[scope->cursor++] = spread->sorted[i];
	}
	spread->tier = tier;
	spread->work = spread->attempt->fast_first ? TIER_WORK / 16 : TIER_WORK;
}

static bool fewest_in(const struct spread *spread, const struct domain *scope,
		      struct place_cost *fewest)
{
	return place_fewest(spread->attempt, spread->room,
			    spread->grouped + scope->first,
			    scope->cursor - scope->first, fewest);
}

static void note_overloads(struct spread *spread)
{
	const struct placer *placer = spread->attempt->placer;

	spread->attempt->bandwidth_bound = true;
	for (u32 i = 0; spread->first_split && i < placer->visited_count; i++)
		if (place_overloaded(&placer->domains[placer->visited[i]],
				     spread->attempt->job))
			*plan_append(spread->failed, spread->failed_count) =
				placer->visited[i];
}

static bool split_may_win(const struct spread *spread)
{
	struct attempt *attempt = spread->attempt;
	const struct place_cost *best = &attempt->cost;
	int sign;

	if (!attempt->found ||
	    place_compare_hosts(attempt->order, &spread->fewest, best) < 0)
		return true;
	sign = compare_numbers(place_split_traffic(attempt, spread->sizes,
						   spread->fewest.hosts),
			       best->traffic[0]);
	/* A wider scope only adds placements that cross the tier below it. */
	return sign < 0 || (!sign && (spread->tier == 1 ||
				      best->traffic[spread->tier - 1] > 0));
}

static void try_split(struct spread *spread)
{
	struct attempt *attempt = spread->attempt;
	const struct domain *scope = spread->scope;
	u32 hosts = spread->fewest.hosts,
	    gpu_hosts = scope->cursor - scope->first;

	/* A long split is seldom cached, so it costs more. */
	spread->work -= hosts > 64 ? attempt->job->gpus : hosts;
	if (split_may_win(spread)) {
		spread->work -= gpu_hosts + attempt->job->gpus;
		place_choose_gpu_hosts(attempt, spread->room,
				       spread->grouped + scope->first,
				       gpu_hosts, spread->sizes, hosts,
				       spread->parts);
		if (!place_offer_parts(attempt, spread->parts, hosts))
			note_overloads(spread);
	}
	spread->first_split = false;
}

/* Takes @slack from the first @count sizes in every way that keeps them sorted. */
static void try_splits(struct spread *spread, u32 count, u32 slack)
{
	u32 *sizes = spread->sizes;

	if (!slack) {
		try_split(spread);
		return;
	}
	while (count-- && (spread->first_split || spread->work-- > 0)) {
		u32 next = count + 1 < spread->fewest.hosts ? sizes[count + 1] :
							      1;
		u32 size = sizes[count];

		for (u32 cut = fmin(slack, size - next); cut; cut--) {
			sizes[count] = size - cut;
			try_splits(spread, count, slack - cut);
		}
		sizes[count] = size;
	}
}

/*
 * Starts from the hosts with the most room: a split that fits any hosts also
 * fits those.
 */
static void try_scope(struct spread *spread, struct domain *scope)
{
	const struct gpu_host *gpu_hosts = spread->attempt->placer->gpu_hosts;
	u32 idle = spread->fewest.idle_opened, count = 0, total = 0;
	u32 wanted[2] = { spread->fewest.hosts - idle, idle };

	for (u32 i = scope->first; count < spread->fewest.hosts; i++) {
		u32 gpu_host = spread->grouped[i];

		if (!wanted[gpu_host_is_idle(&gpu_hosts[gpu_host])])
			continue;
		wanted[gpu_host_is_idle(&gpu_hosts[gpu_host])]--;
		spread->sizes[count++] = spread->room[gpu_host];
		total += spread->room[gpu_host];
	}
	spread->scope = scope;
	spread->first_split = true;
	try_splits(spread, count, total - spread->attempt->job->gpus);
}

/* Finds spread->fewest, or with @try tries the scopes that reach it. */
static void walk_scopes(struct spread *spread, bool try)
{
	const struct placer *placer = spread->attempt->placer;

	for (u32 tier = 1; tier < placer->tiers; tier++) {
		group_gpu_hosts(spread, tier);
		for (u32 i = placer->tier_start[tier];
		     i < placer->tier_start[tier + 1]; i++) {
			struct place_cost own;
			int sign;

			if (!fewest_in(spread, &placer->domains[i], &own))
				continue;
			sign = place_compare_hosts(spread->attempt->order, &own,
						   &spread->fewest);
			if (sign < 0)
				spread->fewest = own;
			if (try && !sign)
				try_scope(spread, &placer->domains[i]);
		}
	}
}

/*
 * Halves the room of overloaded hosts, or blocks their domains. False if there
 * are none.
 */
static bool back_off(struct spread *spread, u32 round)
{
	const struct placer *placer = spread->attempt->placer;

	for (u32 i = 0; i < spread->failed_count; i++) {
		u32 index = spread->failed[i];

		if (index < placer->gpu_host_count && round < 2)
			spread->room[index] /= 2;
		else
			placer->domains[index].blocked = true;
	}
	return spread->failed_count;
}

static bool run_round(struct spread *spread, u32 round)
{
	struct attempt *attempt = spread->attempt;
	const struct place_cost *best = &attempt->cost;

	attempt->fast_first = round;
	free(spread->sorted);
	/* NOLINTNEXTLINE(*.Malloc): the caller still has the room */
	spread->sorted = place_sort_gpu_hosts(attempt->placer, spread->room,
					      &spread->count);
	spread->fewest.hosts = spread->fewest.idle_opened = CLUSTER_NONE;
	spread->failed_count = 0;
	walk_scopes(spread, false);
	if (spread->fewest.hosts == CLUSTER_NONE ||
	    (attempt->found &&
	     place_compare_hosts(attempt->order, best, &spread->fewest) < 0))
		return false;
	walk_scopes(spread, true);
	if (attempt->found &&
	    !place_compare_hosts(attempt->order, best, &spread->fewest))
		return false;
	return back_off(spread, round);
}

void place_spread(struct attempt *attempt)
{
	struct placer *placer = attempt->placer;
	double least = place_least_gbps(attempt->job);
	u32 gpu_hosts = placer->gpu_host_count;
	u32 rounds = gpu_hosts < LARGE_CLUSTER ? ROUNDS : ROUNDS_LARGE;
	struct spread spread = {
		.attempt = attempt,
		.room = must_alloc(gpu_hosts, sizeof(u32)),
		.grouped = must_alloc(gpu_hosts, sizeof(u32)),
		.sizes = must_alloc(gpu_hosts, sizeof(u32)),
		.parts = must_alloc(gpu_hosts, sizeof(struct part)),
	};

	memcpy(spread.room, attempt->room, gpu_hosts * sizeof(u32));
	for (u32 i = 0; i < placer->tier_start[placer->tiers]; i++) {
		struct domain *domain = &placer->domains[i];

		domain->blocked = least > 0 &&
				  least > domain->spare_gbps + 1e-6;
		attempt->bandwidth_bound |= domain->blocked && i < gpu_hosts &&
					    attempt->room[i];
	}
	for (u32 round = 0; round < rounds && run_round(&spread, round);
	     round++)
		;
	free(spread.failed);
	free(spread.sorted);
	free(spread.parts);
	free(spread.sizes);
	free(spread.grouped);
	free(spread.room);
}
