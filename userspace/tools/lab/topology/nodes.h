/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A lab's nodes, the edges between them, and their addresses. */
#ifndef INA_TOOLS_LAB_TOPOLOGY_NODES_H
#define INA_TOOLS_LAB_TOPOLOGY_NODES_H

#include <net/if.h>
#include <netinet/in.h>
#include <sys/types.h>

#include "tools/lab/config.h"

#define LAB_BRIDGE "br0" /* in each switch of a lab made of racks */

enum node_role {
	NODE_HOST,
	NODE_SWITCH,
	NODE_ENDPOINT,
	NODE_WIRE /* the namespace that shaped or impaired links pass through */
};

struct node {
	char name[LAB_NAME_BYTES];
	enum node_role role;
	struct node *parent; /* the switch above it in the default tree */
	bool merges; /* runs a switch endpoint, unless with --switch none */
	double aggregate_gbps; /* 0: no limit */
	double capacity; /* of a one-armed endpoint, in host links; else 0 */
	uint32_t index; /* in the cluster, if the lab is built from one */
	uint32_t ports; /* how many it has so far, in such a lab */
	uint16_t number; /* the low bits of its IP and Ethernet addresses */
	char address[INET6_ADDRSTRLEN];
	int netns;
	struct mnl_socket *netlink;
	int interface; /* the ifindex that has the address */
	pid_t daemon; /* the inad that the supervisor started, or 0 */
};

/* A link between two nodes. In a tree, the first end is the lower. */
struct edge {
	char name[IF_NAMESIZE]; /* its interfaces' prefix in the wire */
	struct node *end[2];
	char port[2][IF_NAMESIZE]; /* each end's interface */
	uint64_t rate[2]; /* toward that end, in bit/s; 0: not shaped */
	unsigned int wire_port[2]; /* the wire's ifindex that faces that end */
	struct link *link[2]; /* while the network is being built */
};

struct lab {
	const struct lab_config *config;
	struct node *node; /* hosts come first, by job and rank */
	unsigned int nodes; /* not counting the wire */
	struct node *wire; /* NULL if every link is a plain veth pair */
	struct node **by_index; /* by index in the cluster */
	struct edge *edge;
	unsigned int edges;
};

#define for_each_node(n, lab) \
	for (struct node *n = (lab)->node; n < (lab)->node + (lab)->nodes; n++)

#define for_each_edge(e, lab) \
	for (struct edge *e = (lab)->edge; e < (lab)->edge + (lab)->edges; e++)

struct node_ip {
	int family;
	unsigned int size, prefix; /* in bytes; in bits */
	uint8_t byte[16];
};

/**
 * node_ip() - a node's address, in 10.23.0.0/16 or fd23::/64
 * @lab: chooses the IP version
 * @node: its number gives the last two bytes
 */
struct node_ip node_ip(const struct lab *lab, const struct node *node);

/* Appends a node to @lab->node, which must have room for it. */
struct node *node_add(struct lab *lab, enum node_role role, uint16_t number,
		      const char *name);

#endif /* INA_TOOLS_LAB_TOPOLOGY_NODES_H */
