// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The default policy. Titan's rule fills every gap at once, and so spreads each
 * job over many hosts. This one keeps a job together, unless splitting it in
 * two avoids opening an idle host.
 */
#include <plan/place/search/order.h>
#include <plan/place/search/solve.h>
#include <plan/place/state/gpus.h>
#include <plan/place/state/state.h>

#include "default.h"
#include "one_host.h"

#define SMALL_HOST_GPUS 4
#define HALVES_GAP 1 /* GPUs that halves may leave free on their hosts */

/* Solves on each type of GPU alone, with at most @most ranks on a host. */
static void solve_by_type(struct attempt *attempt, u32 most, bool idle)
{
	const struct placer *placer = attempt->placer;
	u32 *room = must_alloc(placer->gpu_host_count, sizeof(*room));
	const u32 *all = attempt->room;
	bool exhaustive = true;

	attempt->room = room;
	for (u32 type = 0; type < placer->type_count; type++) {
		u32 total = 0;

		for (u32 i = 0;
		     placer->wanted[type] && i < placer->gpu_host_count; i++) {
			const struct gpu_host *gpu_host = &placer->gpu_hosts[i];
			u32 gpus = ina_min(
				all[i], gpu_host_free_of_type(gpu_host, type));

			total += gpus;
			room[i] = idle || !gpu_host_is_idle(gpu_host) ?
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
 * Splitting a job in two keeps two hosts busy until it ends. That is worth it
 * only if the halves fill those hosts, and not if the job would fill a large
 * host by itself.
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
	halves.gpu_hosts = must_alloc(gpus, sizeof(*halves.gpu_hosts));
	solve_by_type(&halves, (gpus + 1) / 2, false);
	attempt->bandwidth_bound = halves.bandwidth_bound;
	halves.found &= halves.cost.gpus_left <= HALVES_GAP;
	if (halves.found) {
		memcpy(attempt->gpu_hosts, halves.gpu_hosts,
		       gpus * sizeof(u32));
		attempt->cost = halves.cost;
		attempt->exhaustive = halves.exhaustive;
	}
	free(halves.gpu_hosts);
	return halves.found;
}

/* Only a job that needs CPUs or memory can strand GPUs. */
static struct place_pick offer_least_stranding(struct attempt *attempt)
{
	const struct place_job *job = attempt->job;
	struct place_pick pick = { .gpu_host = CLUSTER_NONE };

	if (job->cpus || job->memory_mib)
		pick = place_pick_host(attempt->placer, PLACE_DEFAULT, job);
	if (pick.gpu_host != CLUSTER_NONE) {
		place_offer_parts(
			attempt, &(struct part){ pick.gpu_host, job->gpus }, 1);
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
