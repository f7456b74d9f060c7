// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a placement costs, and which of two is better. */
#include <plan/place/state/state.h>

#include "collective.h"
#include "cost.h"

static void visit(struct placer *placer, u32 index, u32 hosts)
{
	struct domain *domain = &placer->domains[index];

	if (domain->visit != placer->visit) {
		domain->visit = placer->visit;
		domain->hosts = 0;
		domain->intake_gbps = domain->merged = domain->peak = 0;
		placer->visited[placer->visited_count++] = index;
	}
	domain->hosts += hosts;
}

/* Lists the domains that hold ranks, tier by tier. */
static void visit_domains(struct placer *placer, const u32 *gpu_hosts,
			  u32 ranks, struct place_cost *cost)
{
	if (!++placer->visit) {
		for (u32 i = 0; i < placer->tier_start[placer->tiers]; i++)
			placer->domains[i].visit = 0;
		placer->visit = 1;
	}
	placer->visited_count = 0;
	for (u32 i = 0; i < ranks; i++)
		visit(placer, gpu_hosts[i], 0);
	cost->hosts = placer->visited_count;
	for (u32 i = 0; i < cost->hosts; i++) {
		const struct gpu_host *gpu_host =
			&placer->gpu_hosts[placer->visited[i]];

		cost->idle_opened += gpu_host_is_idle(gpu_host);
		cost->gpus_left += gpu_host->free;
	}
	cost->gpus_left -= ranks;
	for (u32 tier = 0; tier < placer->tiers; tier++)
		for (u32 i = 0; i < cost->hosts; i++)
			visit(placer,
			      placer->gpu_hosts[placer->visited[i]].domain[tier],
			      1);
}

bool place_overloaded(const struct domain *domain, const struct place_job *job)
{
	double gbps = domain->peak * job->gbps;

	return gbps > 0 && gbps > domain->spare_gbps + 1e-6;
}

bool place_measure(struct placer *placer, const struct place_job *job,
		   const u32 *gpu_hosts, struct place_cost *cost)
{
	u32 island = placer->gpu_hosts[gpu_hosts[0]].domain[placer->tiers - 1];

	*cost = (struct place_cost){};
	visit_domains(placer, gpu_hosts, job->gpus, cost);
	if (cost->hosts == 1)
		return true;
	if (placer->domains[island].hosts != cost->hosts)
		return false;
	place_run_phases(placer, job, gpu_hosts, cost);
	for (u32 i = 0; i < placer->visited_count; i++)
		if (place_overloaded(&placer->domains[placer->visited[i]], job))
			return false;
	return true;
}

int place_compare_hosts(enum place_order order, const struct place_cost *a,
			const struct place_cost *b)
{
	int idle = compare_numbers(a->idle_opened, b->idle_opened);
	int hosts = compare_numbers(a->hosts, b->hosts);

	return order == IDLE_FIRST ? idle ?: hosts : hosts ?: idle;
}

static int place_compare(enum place_order order, const struct place_cost *a,
			 const struct place_cost *b)
{
	int sign = place_compare_hosts(order, a, b);

	for (u32 tier = 0; tier < PLACE_TIERS && !sign; tier++)
		sign = compare_numbers(a->traffic[tier], b->traffic[tier]);
	return sign						   ?:
		       compare_numbers(b->merged, a->merged)	   ?:
		       compare_numbers(a->gpus_left, b->gpus_left) ?:
		       compare_numbers(b->merge_gbps, a->merge_gbps);
}

bool place_offer(struct attempt *attempt, const u32 *gpu_hosts)
{
	const struct place_job *job = attempt->job;
	struct place_cost cost;
	bool carried = place_measure(attempt->placer, job, gpu_hosts, &cost);

	if (carried && (!attempt->found || place_compare(attempt->order, &cost,
							 &attempt->cost) < 0)) {
		memcpy(attempt->gpu_hosts, gpu_hosts,
		       job->gpus * sizeof(*gpu_hosts));
		attempt->cost = cost;
		attempt->found = true;
	}
	return carried;
}
