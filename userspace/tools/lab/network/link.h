/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Creates and configures a node's interfaces. */
#ifndef INA_TOOLS_LAB_NETWORK_LINK_H
#define INA_TOOLS_LAB_NETWORK_LINK_H

#include "tools/lab/topology/nodes.h"

/* One end of a veth pair, or a bridge. */
struct link {
	struct node *node;
	char name[IF_NAMESIZE];
	int index;
	int bridge; /* the index of its bridge, or 0 */
};

/* The caller must be in @node's namespace. The calls below then work from any. */
void link_open_netlink(struct node *node);
void link_close_netlink(struct node *node);

void link_add_bridge(const struct link *bridge, bool learning);
void link_add_veth(const struct link *a, const struct link *b,
		   unsigned int mtu);
void link_set_up(const struct link *link);
/* Also sets the Ethernet address, from the node's number. */
void link_set_address(const struct link *link, struct node_ip ip);
void link_add_neighbour(const struct link *link, const struct node *neighbour,
			struct node_ip ip);
void link_add_route(const struct link *link, struct node_ip to,
		    struct node_ip via);

void link_enable_gro(const struct link *link);
void link_stop_segmentation(const struct link *link);
void link_forbid_batches(const struct link *link);
/* Adds a tbf qdisc. @rate is in bit/s; @burst and @queue are in bytes. */
void link_shape(const struct link *link, uint64_t rate, uint32_t burst,
		uint32_t queue);
void link_wait_running(const struct link *link);

#endif /* INA_TOOLS_LAB_NETWORK_LINK_H */
