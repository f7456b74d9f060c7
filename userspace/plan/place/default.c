// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The default policy. Titan's order fills every gap at once, and so ties many
 * hosts to each job. This one keeps a job together, unless halving it spares an
 * idle host.
 */
#include "internal.h"

#define SMALL_HOST_GPUS 4
#define HALVES_GAP 1 /* GPUs that halves may leave free on their hosts */

/* Solves on each type of GPU alone, with at most @most ranks on a host. */
static void solve_by_type(struct attempt *attempt, u32 most, bool idle)
{
	const struct placer *placer = attempt->placer;
	u32 *room = must_alloc(placer->site_count, sizeof(*room));
	u32 *totals = must_alloc(placer->type_count, sizeof(*totals));
	const u32 *all = attempt->room;
	bool exhaustive = true;

	for (u32 i = 0; i < placer->site_count; i++)
		totals[placer->sites[i].type] += all[i];
	attempt->room = room;
	for (u32 type = 0; type < placer->type_count; type++) {
		if (totals[type] < attempt->job->gpus)
			continue;
		for (u32 i = 0; i < placer->site_count; i++) {
			const struct site *site = &placer->sites[i];
			bool open = site->type == type &&
				    (idle || !site_is_idle(site));

			room[i] = open ? ina_min(all[i], most) : 0;
		}
		place_solve(attempt);
		exhaustive &= attempt->exhaustive;
	}
	attempt->exhaustive = exhaustive;
	attempt->room = all;
	free(totals);
	free(room);
}

/*
 * Halves tie two hosts to the job for its life. That pays only where they plug
 * the gaps, and not for a job that would fill a large host by itself.
 */
static bool try_halves(struct attempt *attempt)
{
	u32 gpus = attempt->job->gpus;
	struct attempt halves = *attempt;

	if (gpus == 1 || attempt->max_hosts == 1 ||
	    (!attempt->cost.gpus_left && gpus > SMALL_HOST_GPUS))
		return false;
	halves.found = false;
	halves.max_hosts = 2;
	halves.sites = must_alloc(gpus, sizeof(*halves.sites));
	solve_by_type(&halves, (gpus + 1) / 2, false);
	attempt->bandwidth_bound = halves.bandwidth_bound;
	halves.found &= halves.cost.gpus_left <= HALVES_GAP;
	if (halves.found) {
		memcpy(attempt->sites, halves.sites, gpus * sizeof(u32));
		attempt->cost = halves.cost;
		attempt->exhaustive = halves.exhaustive;
	}
	free(halves.sites);
	return halves.found;
}

const char *place_by_default(struct attempt *attempt)
{
	const struct place_cost *cost = &attempt->cost;

	attempt->order = HOSTS_FIRST;
	if (attempt->placer->type_count > 1)
		solve_by_type(attempt, CLUSTER_GPUS_MAX, true);
	if (!attempt->found)
		place_solve(attempt);
	if (!attempt->found || cost->hosts > 1)
		return "No host holds the job, so it takes the fewest hosts, then the fewest idle ones, then the least traffic.";
	if (!cost->idle_opened)
		return "A host in use holds the job, and this one fits it most tightly.";
	if (try_halves(attempt))
		return "No host in use holds the job, but its halves fill the gaps on two, and that spares an idle host.";
	return "No host in use holds the job, and halving it would not pay, so it opens the smallest idle host that does.";
}
