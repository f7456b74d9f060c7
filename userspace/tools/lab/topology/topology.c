// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The nodes and links of a lab that is made of racks. All share one subnet.
 *
 *                       spine --- endpoint0 ...
 *                      /     \
 *               switch0       switch1
 *               /    \         /    \
 *           host0   host1   host2   host3
 *
 * With one rack there is no spine, and endpoints hang off switch0.
 */
#include <util/must.h>

#include "fabric.h"
#include "topology.h"

#define LAB_HOST_INTERFACE "eth0"

/* Node numbers, which are the low 16 bits of addresses. */
#define FIRST_HOST 0x0001
#define FIRST_SWITCH 0x0201
#define SPINE 0x0401
#define FIRST_ENDPOINT 0x0501

static struct node *add_nodes(struct lab *lab, enum node_role role,
			      uint16_t first, const char *stem, uint16_t count)
{
	struct node *nodes = &lab->node[lab->nodes];
	char name[IF_NAMESIZE];

	for (uint16_t i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%s%u", stem, i);
		node_add(lab, role, first + i, name);
	}
	return nodes;
}

static void add_uplink(struct lab *lab, struct node *node)
{
	const struct lab_config *config = lab->config;
	struct edge *edge = &lab->edge[lab->edges++];

	*edge = (struct edge){ .end = { node, node->parent },
			       .rate = { config->rate, config->rate } };
	for (int way = 0; node->role == NODE_HOST && way < LAB_WAYS; way++)
		edge->rate[way] = lab_host_rate(config, node - lab->node, way);
	snprintf(edge->name, IF_NAMESIZE, "%.15s", node->name);
	snprintf(edge->port[0], IF_NAMESIZE, "%.15s",
		 node->role == NODE_SWITCH ? node->parent->name :
					     LAB_HOST_INTERFACE);
	snprintf(edge->port[1], IF_NAMESIZE, "%.15s", node->name);
}

static void plan_racks(struct lab *lab)
{
	const struct lab_config *config = lab->config;
	unsigned int ranks = lab_hosts(config), racks = config->racks;
	struct node *hosts, *leaves, *endpoints, *top;

	lab->node = must_alloc(ranks + racks + config->one_armed + 2,
			       sizeof(*lab->node));
	hosts = add_nodes(lab, NODE_HOST, FIRST_HOST, "host", ranks);
	leaves = add_nodes(lab, NODE_SWITCH, FIRST_SWITCH, "switch", racks);
	top = racks > 1 ? node_add(lab, NODE_SWITCH, SPINE, "spine") : leaves;
	endpoints = add_nodes(lab, NODE_ENDPOINT, FIRST_ENDPOINT, "endpoint",
			      config->one_armed);

	/* Spread every job over all racks, so that all jobs share each switch. */
	for (unsigned int i = 0; i < ranks; i++)
		hosts[i].parent =
			&leaves[i % config->ranks * racks / config->ranks];
	for (unsigned int i = 0; racks > 1 && i < racks; i++)
		leaves[i].parent = top;
	for (unsigned int i = 0; i < config->one_armed; i++)
		endpoints[i].parent = top;

	lab->edge = must_alloc(lab->nodes, sizeof(*lab->edge));
	for_each_node(node, lab) {
		node->merges =
			node->role ==
			(config->one_armed ? NODE_ENDPOINT : NODE_SWITCH);
		node->capacity = node->role == NODE_ENDPOINT;
		if (node->parent)
			add_uplink(lab, node);
	}
}

void topology_plan(struct lab *lab, const struct lab_config *config)
{
	bool shaped = false;

	*lab = (struct lab){ .config = config };
	if (config->cluster)
		fabric_plan(lab);
	else
		plan_racks(lab);
	for_each_edge(edge, lab)
		shaped |= edge->rate[0] || edge->rate[1];
	if (shaped || config->loss || config->ecn_rate ||
	    lab_has_delay_line(config)) {
		lab->wire = &lab->node[lab->nodes];
		*lab->wire = (struct node){ .name = "wire", .role = NODE_WIRE };
	}
}
