// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Chooses hosts for a split of the ranks. It prefers hosts in use, then few
 * racks, then tight fits.
 */
#include <plan/place/state/state.h>

#include "choose.h"

struct choice {
	const struct placer *placer;
	bool fast_first; /* the tightest fits have overloaded their links */
	bool merges; /* the job uses endpoints */
	u32 *gpu_hosts; /* with room enough so far; the chosen ones first */
	u32 taken;
};

static int compare_domains(const struct choice *choice, u32 left, u32 right)
{
	const struct domain *a = &choice->placer->domains[left];
	const struct domain *b = &choice->placer->domains[right];
	double merge_a = choice->merges ? a->merge_gbps : 0;
	double merge_b = choice->merges ? b->merge_gbps : 0;

	return (merge_b > PLACE_EPSILON) - (merge_a > PLACE_EPSILON) ?:
		       (choice->fast_first ? compare_numbers(b->spare_gbps, a->spare_gbps) : 0) ?:
		       compare_numbers(b->counter, a->counter) ?:
		       compare_numbers(merge_b, merge_a)       ?:
		       compare_numbers(left, right);
}

static int compare_gpu_hosts(const void *left, const void *right, void *context)
{
	const struct choice *choice = context;
	const struct gpu_host *a =
		&choice->placer->gpu_hosts[*(const u32 *)left];
	const struct gpu_host *b =
		&choice->placer->gpu_hosts[*(const u32 *)right];

	if (gpu_host_is_idle(a) != gpu_host_is_idle(b))
		return gpu_host_is_idle(a) - gpu_host_is_idle(b);
	for (u32 tier = choice->placer->tiers - 2; tier; tier--)
		if (a->domain[tier] != b->domain[tier])
			return compare_domains(choice, a->domain[tier],
					       b->domain[tier]);
	if (choice->fast_first && a->link_gbps != b->link_gbps)
		return a->link_gbps > b->link_gbps ? -1 : 1;
	return compare_numbers(a->free, b->free) ?: a < b ? -1 : 1;
}

/* Puts the @wanted best of @gpu_hosts first, without sorting all that are worse. */
static void pick_best(struct choice *choice, u32 *gpu_hosts, u32 count,
		      u32 wanted)
{
	u32 kept = wanted;

	qsort_r(gpu_hosts, kept, sizeof(*gpu_hosts), compare_gpu_hosts, choice);
	for (u32 i = wanted; i < count; i++) {
		u32 gpu_host = gpu_hosts[i];

		if (compare_gpu_hosts(&gpu_host, &gpu_hosts[wanted - 1],
				      choice) > 0)
			continue;
		gpu_hosts[i] = gpu_hosts[kept];
		gpu_hosts[kept++] = gpu_host;
		if (kept < 2 * wanted)
			continue;
		qsort_r(gpu_hosts, kept, sizeof(*gpu_hosts), compare_gpu_hosts,
			choice);
		kept = wanted;
	}
	qsort_r(gpu_hosts, kept, sizeof(*gpu_hosts), compare_gpu_hosts, choice);
}

static u32 *counter_of(const struct choice *choice, u32 index, u32 tier)
{
	const struct gpu_host *gpu_host =
		&choice->placer->gpu_hosts[choice->gpu_hosts[index]];

	return &choice->placer->domains[gpu_host->domain[tier]].counter;
}

/*
 * Scores each domain by the hosts that the job has there, and then by those it
 * could add.
 */
static void weigh_domains(const struct choice *choice, u32 end, u32 wanted)
{
	for (u32 tier = 1; tier + 1 < choice->placer->tiers; tier++) {
		for (u32 i = 0; i < end; i++)
			*counter_of(choice, i, tier) = 0;
		for (u32 i = choice->taken; i < end; i++)
			if (*counter_of(choice, i, tier) < wanted)
				++*counter_of(choice, i, tier);
		for (u32 i = 0; i < choice->taken; i++)
			*counter_of(choice, i, tier) += wanted;
	}
}

/*
 * Sizes descend, so a host that fits one fits all later ones, and greedy choice
 * is safe.
 */
void place_choose_gpu_hosts(const struct attempt *attempt, const u32 *room,
			    const u32 *gpu_hosts, u32 gpu_host_count,
			    const u32 *sizes, u32 count, struct part *parts)
{
	struct choice choice = {
		.placer = attempt->placer,
		.fast_first = attempt->fast_first,
		.merges = attempt->job->collective == PLACE_INA,
		.gpu_hosts = must_alloc(gpu_host_count, sizeof(*gpu_hosts)),
	};
	u32 end = 0;

	while (choice.taken < count) {
		u32 first = choice.taken, size = sizes[first], wanted = 1;

		while (first + wanted < count && sizes[first + wanted] == size)
			wanted++;
		for (; end < gpu_host_count && room[gpu_hosts[end]] >= size;
		     end++)
			choice.gpu_hosts[end] = gpu_hosts[end];
		weigh_domains(&choice, end, wanted);
		pick_best(&choice, choice.gpu_hosts + first, end - first,
			  wanted);
		for (; wanted--; choice.taken++)
			parts[choice.taken] =
				(struct part){ choice.gpu_hosts[choice.taken],
					       size };
	}
	free(choice.gpu_hosts);
}
