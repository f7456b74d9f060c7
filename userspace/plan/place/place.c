// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One placement: the room on each host, the policy, the answer and its bound. */
#include <errno.h>

#include "assign.h"
#include "place.h"
#include "policy/baselines.h"
#include "policy/default.h"
#include "policy/one_host.h"
#include "refuse.h"
#include "search/collective.h"
#include "search/cost.h"
#include "search/fewest.h"
#include "search/solve.h"
#include "state/gpus.h"
#include "state/state.h"

const char *const place_policy_names[] = {
	[PLACE_DEFAULT] = "default",   [PLACE_TITAN] = "titan",
	[PLACE_BEST_FIT] = "best-fit", [PLACE_BUDDY] = "buddy",
	[PLACE_FGD] = "fgd",	       NULL,
};

static const char *const rules[] = {
	[PLACE_TITAN] =
		"It opens the fewest idle hosts, then takes the fewest hosts, then the least traffic.",
	[PLACE_BEST_FIT] =
		"Each piece of the job, the largest first, takes the host that it fits most tightly.",
	[PLACE_BUDDY] =
		"Each piece of the job, the largest first, takes the smallest free cell that holds it.",
	[PLACE_FGD] =
		"Each piece of the job, the largest first, goes where it strands the fewest GPUs.",
};

/* Sets placer->room, the ranks of @job that each host can take. Returns their sum. */
static u32 find_room(struct placer *placer, const struct place_job *job)
{
	bool needs = job->cpus || job->memory_mib;
	u32 total = 0;

	place_match_types(placer, job->gpu_types, placer->wanted);
	for (u32 i = 0; i < placer->gpu_host_count; i++) {
		const struct gpu_host *gpu_host = &placer->gpu_hosts[i];
		u32 room = gpu_host_is_open(placer, gpu_host, job) ?
				   gpu_host_count_wanted(placer, gpu_host,
							 job_milli(job)) :
				   0;

		if (needs) {
			room = ranks_served(room, gpu_host->cpus, job->cpus);
			room = ranks_served(room, gpu_host->memory_mib,
					    job->memory_mib);
		}
		placer->room[i] = room;
		total += room;
	}
	return total;
}

static struct place_bound find_bound(const struct attempt *found)
{
	struct attempt attempt = *found;
	u32 hosts = found->cost.hosts, count, *sorted, most;
	struct place_bound bound = { 0, 1, 0 };
	struct place_cost fewest;

	if (hosts == 1 && !found->cost.idle_opened)
		return bound;
	sorted = place_sort_gpu_hosts(attempt.placer, attempt.room, &count);
	attempt.order = IDLE_FIRST;
	place_fewest(&attempt, attempt.room, sorted, count, &fewest);
	bound.idle_opened = fewest.idle_opened;
	attempt.order = HOSTS_FIRST;
	place_fewest(&attempt, attempt.room, sorted, count, &fewest);
	bound.hosts = fewest.hosts;
	most = ina_min(attempt.room[sorted[0]], attempt.job->gpus - hosts + 1);
	bound.traffic = place_least_traffic(attempt.job, hosts, most);
	free(sorted);
	return bound;
}

static int by_host(const void *left, const void *right)
{
	const struct place_part *a = left, *b = right;

	return compare_numbers(a->host, b->host);
}

static void claim_network(const struct attempt *attempt,
			  struct placement *placement)
{
	const struct placer *placer = attempt->placer;

	for (u32 i = 0; i < placer->visited_count; i++) {
		const struct domain *domain =
			&placer->domains[placer->visited[i]];
		struct place_claim claim = {
			.domain = placer->visited[i],
			.gbps = domain->peak * attempt->job->gbps,
			.merge_gbps = domain->merged * domain->intake_gbps,
		};

		if (claim.gbps || claim.merge_gbps)
			*plan_append(placement->claims,
				     placement->claim_count) = claim;
	}
}

static void write_answer(const struct attempt *attempt, const u64 *cells,
			 struct placement *placement)
{
	struct placer *placer = attempt->placer;
	const struct place_job *job = attempt->job;
	u32 hosts = attempt->cost.hosts;

	place_measure(placer, job, attempt->gpu_hosts, &placement->cost);
	claim_network(attempt, placement);
	placement->parts = must_alloc(hosts, sizeof(*placement->parts));
	placement->ranks = must_alloc(job->gpus, sizeof(*placement->ranks));
	for (u32 i = 0; i < hosts; i++) {
		u32 gpu_host = placer->visited[i];

		placer->domains[gpu_host].cursor = i;
		placement->parts[i].host = placer->gpu_hosts[gpu_host].host;
		placement->parts[i].cells = cells ? cells[gpu_host] : 0;
	}
	for (u32 i = 0; i < job->gpus; i++) {
		u32 gpu_host = attempt->gpu_hosts[i];

		placement->ranks[i] = placer->gpu_hosts[gpu_host].host;
		placement->parts[placer->domains[gpu_host].cursor].gpus++;
	}
	qsort(placement->parts, hosts, sizeof(*placement->parts), by_host);
	place_assign_gpus(attempt, placement);
	placement->bound = find_bound(attempt);
	placement->exhaustive = attempt->exhaustive;
	placement->bandwidth_bound = attempt->bandwidth_bound;
}

static const char *place_share(struct attempt *attempt,
			       enum place_policy policy)
{
	struct place_pick pick =
		place_pick_host(attempt->placer, policy, attempt->job);

	attempt->device = pick.device;
	place_offer(attempt, &pick.gpu_host);
	if (policy == PLACE_FGD)
		return rules[policy];
	if (policy == PLACE_DEFAULT)
		return "The share takes the GPU that it fits most tightly, after sparing scarce types and the CPUs and memory that free GPUs need.";
	return "The share takes the GPU that it fits most tightly.";
}

static int place_without_gpu(struct placer *placer, enum place_policy policy,
			     const struct place_job *job,
			     struct placement *placement, char *error)
{
	struct place_pick pick = place_pick_host(placer, policy, job);

	if (pick.gpu_host == CLUSTER_NONE)
		return plan_explain(
			error, -ENOSPC,
			"a job without a GPU does not fit: no host has %g CPUs and %g MiB of memory free",
			job->cpus, job->memory_mib);
	placement->cost.hosts = 1;
	placement->parts = must_alloc(1, sizeof(*placement->parts));
	placement->parts->host = placer->gpu_hosts[pick.gpu_host].host;
	return 0;
}

static bool run_policy(struct attempt *attempt, enum place_policy policy,
		       struct placement *placement)
{
	u64 *cells = NULL;

	attempt->chain = place_chain(attempt->job);
	attempt->gpu_hosts = must_alloc(attempt->job->gpus, sizeof(u32));
	placement->rule = rules[policy];
	if (attempt->job->milli)
		placement->rule = place_share(attempt, policy);
	else if (policy == PLACE_DEFAULT)
		placement->rule = place_by_default(attempt);
	else if (policy == PLACE_TITAN)
		place_solve(attempt);
	else
		place_baseline(attempt, policy, &cells);
	if (attempt->found)
		write_answer(attempt, cells, placement);
	free(cells);
	free(attempt->gpu_hosts);
	free(attempt->chain);
	return attempt->found;
}

int place(struct placer *placer, enum place_policy policy,
	  const struct place_job *job, struct placement *placement,
	  char error[PLAN_ERROR_BYTES])
{
	struct attempt attempt = {
		.placer = placer,
		.job = job,
		.order = IDLE_FIRST,
		.max_hosts = job->max_hosts ?: job->gpus,
		.room = placer->room,
	};

	*placement = (struct placement){};
	if (job->gpus > PLACE_GPUS_MAX)
		return plan_explain(error, -EINVAL,
				    "a job takes at most %u GPUs",
				    PLACE_GPUS_MAX);
	if (job->milli && (job->gpus != 1 || job->milli >= CLUSTER_MILLI))
		return plan_explain(error, -EINVAL,
				    "a share is less than one GPU");
	if (!job->gpus)
		return place_without_gpu(placer, policy, job, placement, error);
	if (policy == PLACE_BUDDY && placer->most_gpus > PLACE_CELL_GPUS_MAX)
		return plan_explain(
			error, -EINVAL,
			"the buddy policy knows hosts of up to %u GPUs, not %u",
			PLACE_CELL_GPUS_MAX, placer->most_gpus);
	if (find_room(placer, job) < job->gpus ||
	    !run_policy(&attempt, policy, placement))
		return place_refuse(&attempt, error);
	return 0;
}

void placement_free(struct placement *placement)
{
	free(placement->claims);
	free(placement->gpus);
	free(placement->ranks);
	free(placement->parts);
}
