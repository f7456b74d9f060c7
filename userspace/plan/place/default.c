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
	const u32 *all = attempt->room;
	bool exhaustive = true;

	attempt->room = room;
	for (u32 type = 0; type < placer->type_count; type++) {
		u32 total = 0;

		for (u32 i = 0; placer->wanted[type] && i < placer->site_count;
		     i++) {
			const struct site *site = &placer->sites[i];
			u32 gpus =
				ina_min(all[i], site_free_of_type(site, type));

			total += gpus;
			room[i] = idle || !site_is_idle(site) ?
					  ina_min(gpus, most) :
					  0;
		}
		if (total < attempt->job->gpus)
			continue;
		place_solve(attempt);
		exhaustive &= attempt->exhaustive;
	}
	attempt->exhaustive = exhaustive;
	attempt->room = all;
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

/* Only a job that needs CPUs or memory can strand GPUs. */
static struct place_pick offer_least_stranding(struct attempt *attempt)
{
	const struct place_job *job = attempt->job;
	struct place_pick pick = { .site = CLUSTER_NONE };

	if (job->cpus || job->memory_mib)
		pick = place_pick_host(attempt->placer, PLACE_DEFAULT, job);
	if (pick.site != CLUSTER_NONE) {
		place_offer_shares(attempt,
				   &(struct share){ pick.site, job->gpus }, 1);
		attempt->exhaustive = true;
	}
	return pick;
}

const char *place_by_default(struct attempt *attempt)
{
	const struct place_cost *cost = &attempt->cost;
	struct place_pick pick;

	attempt->order = HOSTS_FIRST;
	pick = offer_least_stranding(attempt);
	if (pick.fits_in_use && cost->idle_opened)
		return "On a host in use it would leave free GPUs short of CPUs or memory, or take a scarce type, so it opens an idle one.";
	if (pick.fits_in_use)
		return "A host in use holds the job. This one fits it most tightly, after sparing scarce types and the CPUs and memory that free GPUs need.";
	if (!attempt->found && attempt->placer->type_count > 1)
		solve_by_type(attempt, CLUSTER_GPUS_MAX, true);
	if (!attempt->found)
		place_solve(attempt);
	if (!attempt->found || cost->hosts > 1)
		return "No host holds the job, so it takes the fewest hosts, then the fewest idle ones, then the least traffic.";
	if (!cost->idle_opened)
		return "A host in use holds the job, and this one fits it most tightly.";
	if (try_halves(attempt))
		return "No host in use holds the job, but its halves fill the gaps on two, and that spares an idle host.";
	return "No host in use holds the job, and halving it would not pay, so it opens the idle host that fits it best.";
}
