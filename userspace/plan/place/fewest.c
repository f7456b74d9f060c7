// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How few hosts and idle hosts a job needs, and the search that reaches that. */
#include "internal.h"

#define EXACT_SITES_MAX 12

u32 *place_sort_sites(const struct placer *placer, const u32 *room, u32 *count)
{
	u32 *sorted = must_alloc(placer->site_count, sizeof(*sorted));
	u32 *start = must_alloc(placer->most_gpus + 1, sizeof(*start));

	for (u32 i = 0; i < placer->site_count; i++)
		start[room[i]]++;
	*count = 0;
	for (u32 size = placer->most_gpus; size; size--) {
		u32 sites = start[size];

		start[size] = *count;
		*count += sites;
	}
	for (u32 i = 0; i < placer->site_count; i++)
		if (room[i])
			sorted[start[room[i]]++] = i;
	free(start);
	return sorted;
}

/*
 * Starts with as many hosts in use as could help, then opens idle ones, the
 * roomiest first, and after each gives up the hosts in use that it can.
 */
bool place_fewest(const struct attempt *attempt, const u32 *room,
		  const u32 *sites, u32 count, struct place_cost *fewest)
{
	const struct site *all = attempt->placer->sites;
	u32 gpus = attempt->job->gpus, total = 0, end = 0, next = 0;
	struct place_cost now = {};
	bool found = false;

	for (; end < count && total < gpus; end++) {
		if (site_is_idle(&all[sites[end]]))
			continue;
		total += room[sites[end]];
		now.hosts++;
	}
	for (;;) {
		if (total >= gpus && now.hosts <= attempt->max_hosts &&
		    (!found ||
		     place_compare_hosts(attempt->order, &now, fewest) < 0)) {
			*fewest = now;
			found = true;
		}
		while (next < count && !site_is_idle(&all[sites[next]]))
			next++;
		if (next == count ||
		    (total >= gpus && now.hosts == now.idle_opened))
			return found;
		total += room[sites[next++]];
		now.hosts++;
		now.idle_opened++;
		for (; end; end--) {
			if (site_is_idle(&all[sites[end - 1]]))
				continue;
			if (total - room[sites[end - 1]] < gpus)
				break;
			total -= room[sites[end - 1]];
			now.hosts--;
		}
	}
}

static void offer_one_host(struct attempt *attempt)
{
	const struct placer *placer = attempt->placer;
	struct share best = { CLUSTER_NONE, attempt->job->gpus };
	u32 least = CLUSTER_NONE;

	for (u32 i = 0; i < placer->site_count; i++) {
		const struct site *site = &placer->sites[i];
		u32 waste = site->free + site_is_idle(site) * CLUSTER_GPUS_MAX;

		if (attempt->room[i] >= best.gpus && waste < least) {
			least = waste;
			best.site = i;
		}
	}
	if (best.site != CLUSTER_NONE)
		place_offer_shares(attempt, &best, 1);
}

static bool search_all(struct attempt *attempt, const struct place_cost *floor)
{
	struct share shares[EXACT_SITES_MAX];
	u32 count = 0;

	for (u32 i = 0; i < attempt->placer->site_count; i++) {
		if (!attempt->room[i])
			continue;
		if (count == EXACT_SITES_MAX)
			return false;
		shares[count++] = (struct share){ i, attempt->room[i] };
	}
	return place_search(attempt, shares, count, floor);
}

static bool has_reached(const struct attempt *attempt,
			const struct place_cost *floor)
{
	return attempt->found &&
	       !place_compare_hosts(attempt->order, &attempt->cost, floor);
}

void place_solve(struct attempt *attempt)
{
	struct place_cost floor;
	u32 count, *sorted;
	bool fits;

	offer_one_host(attempt);
	attempt->exhaustive = true;
	if (attempt->found && attempt->cost.hosts == 1 &&
	    (attempt->order == HOSTS_FIRST || !attempt->cost.idle_opened))
		return;
	sorted = place_sort_sites(attempt->placer, attempt->room, &count);
	fits = place_fewest(attempt, attempt->room, sorted, count, &floor);
	free(sorted);
	if (!fits || floor.hosts == 1)
		return;
	place_spread(attempt);
	place_polish(attempt);
	attempt->exhaustive = search_all(attempt, &floor);
	attempt->bandwidth_bound |= attempt->job->gbps &&
				    !has_reached(attempt, &floor);
}
