// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* How few hosts, and how few idle hosts, a job needs. */
#include <plan/place/state/state.h>

#include "cost.h"
#include "fewest.h"

u32 *place_sort_gpu_hosts(const struct placer *placer, const u32 *room,
			  u32 *count)
{
	u32 *sorted = must_alloc(placer->gpu_host_count, sizeof(*sorted));
	u32 *start = must_alloc(placer->most_gpus + 1, sizeof(*start));

	for (u32 i = 0; i < placer->gpu_host_count; i++)
		start[room[i]]++;
	*count = 0;
	for (u32 size = placer->most_gpus; size; size--) {
		u32 gpu_hosts = start[size];

		start[size] = *count;
		*count += gpu_hosts;
	}
	for (u32 i = 0; i < placer->gpu_host_count; i++)
		if (room[i])
			sorted[start[room[i]]++] = i;
	free(start);
	return sorted;
}

/*
 * Starts with as many hosts in use as could help. Then adds idle ones, those
 * with the most room first, and after each drops the hosts in use that are no
 * longer needed.
 */
bool place_fewest(const struct attempt *attempt, const u32 *room,
		  const u32 *gpu_hosts, u32 count, struct place_cost *fewest)
{
	const struct gpu_host *all = attempt->placer->gpu_hosts;
	u32 gpus = attempt->job->gpus, total = 0, end = 0, next = 0;
	struct place_cost now = {};
	bool found = false;

	for (; end < count && total < gpus; end++) {
		if (gpu_host_is_idle(&all[gpu_hosts[end]]))
			continue;
		total += room[gpu_hosts[end]];
		now.hosts++;
	}
	for (;;) {
		if (total >= gpus && now.hosts <= attempt->max_hosts &&
		    (!found ||
		     place_compare_hosts(attempt->order, &now, fewest) < 0)) {
			*fewest = now;
			found = true;
		}
		while (next < count && !gpu_host_is_idle(&all[gpu_hosts[next]]))
			next++;
		if (next == count ||
		    (total >= gpus && now.hosts == now.idle_opened))
			return found;
		total += room[gpu_hosts[next++]];
		now.hosts++;
		now.idle_opened++;
		for (; end; end--) {
			if (gpu_host_is_idle(&all[gpu_hosts[end - 1]]))
				continue;
			if (total - room[gpu_hosts[end - 1]] < gpus)
				break;
			total -= room[gpu_hosts[end - 1]];
			now.hosts--;
		}
	}
}
