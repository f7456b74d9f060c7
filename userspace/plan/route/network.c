// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "network.h"

static u64 hash_name(const char *name)
{
	u64 hash = 0xcbf29ce484222325;

	while (*name)
		hash = (hash ^ (u8)*name++) * 0x100000001b3;
	return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
}

u64 route_tie_break(const struct cluster *cluster, u32 link)
{
	const u32 *ends = cluster->links[link].ends;
	u64 hash = hash_name(cluster->nodes[ends[0]].name) +
		   hash_name(cluster->nodes[ends[1]].name);

	return (hash ^ hash >> 32) * 0xd6e8feb86659fd93 >> 24;
}

u64 *route_tie_breaks(const struct cluster *cluster)
{
	u64 *all = must_alloc(cluster->link_count, sizeof(*all));

	for (u32 link = 0; link < cluster->link_count; link++)
		all[link] = route_tie_break(cluster, link);
	return all;
}

struct route_step *route_steps(const struct cluster *cluster,
			       const u64 *tie_breaks, u32 destination)
{
	struct route_step *steps =
		must_alloc(cluster->node_count, sizeof(*steps));
	u32 *queue = must_alloc(cluster->node_count, sizeof(*queue));
	u64 *sums = must_alloc(cluster->node_count, sizeof(*sums));
	u32 queued = 0;

	for (u32 node = 0; node < cluster->node_count; node++)
		steps[node].link = steps[node].distance = CLUSTER_NONE;
	steps[destination] = (struct route_step){ CLUSTER_NONE, 0, 1 };
	queue[queued++] = destination;
	for (u32 head = 0; head < queued; head++) {
		u32 near = queue[head];
		const struct cluster_node *node = &cluster->nodes[near];

		if (head && !node->is_switch)
			continue;
		for (u32 i = 0; i < node->link_count; i++) {
			u32 link = node->links[i];
			u32 far =
				cluster_other_end(&cluster->links[link], near);
			u64 sum = sums[near] + tie_breaks[link];

			if (steps[far].distance == CLUSTER_NONE) {
				steps[far].distance = steps[near].distance + 1;
				sums[far] = ~0ULL;
				queue[queued++] = far;
			}
			if (steps[far].distance != steps[near].distance + 1)
				continue;
			steps[far].paths += steps[near].paths;
			if (sum < sums[far]) {
				sums[far] = sum;
				steps[far].link = link;
			}
		}
	}
	free(queue);
	free(sums);
	return steps;
}

u32 *route_next_links(const struct cluster *cluster, u32 destination)
{
	u64 *tie_breaks = route_tie_breaks(cluster);
	struct route_step *steps =
		route_steps(cluster, tie_breaks, destination);
	u32 *links = must_alloc(cluster->node_count, sizeof(*links));

	for (u32 node = 0; node < cluster->node_count; node++)
		links[node] = steps[node].link;
	free(steps);
	free(tie_breaks);
	return links;
}
