// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A bridged network cannot have several paths, so a lab that is built from a
 * cluster is routed, by the same static routes that the planner assumes.
 */
#include <stdlib.h>

#include <plan/route/network.h>

#include "link.h"
#include "routes.h"

static void route_to(const struct lab *lab, const struct node *destination)
{
	u32 *next = route_next_links(lab->config->cluster, destination->index);

	for_each_node(node, lab) {
		const struct edge *edge;
		bool side;

		if (next[node->index] == CLUSTER_NONE)
			continue;
		edge = &lab->edge[next[node->index]];
		side = edge->end[1] == node;
		link_add_route(edge->link[side], node_ip(lab, destination),
			       node_ip(lab, edge->end[!side]));
	}
	free(next);
}

void routes_add(const struct lab *lab)
{
	for_each_edge(edge, lab) {
		for (u32 i = 0; i < 2; i++) {
			link_set_address(edge->link[i],
					 node_ip(lab, edge->end[i]));
			link_add_neighbour(edge->link[i], edge->end[!i],
					   node_ip(lab, edge->end[!i]));
		}
	}
	for_each_node(node, lab)
		route_to(lab, node);
}
