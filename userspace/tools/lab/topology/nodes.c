// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>

#include <util/net/address.h>

#include "nodes.h"

struct node_ip node_ip(const struct lab *lab, const struct node *node)
{
	static const struct node_ip v4 = { AF_INET, 4, 16, { 10, 23 } };
	static const struct node_ip v6 = { AF_INET6, 16, 64, { 0xfd, 0x23 } };
	struct node_ip ip = lab->config->ipv6 ? v6 : v4;

	ip.byte[ip.size - 2] = node->number >> 8;
	ip.byte[ip.size - 1] = node->number;
	return ip;
}

struct node *node_add(struct lab *lab, enum node_role role, uint16_t number,
		      const char *name)
{
	struct node *node = &lab->node[lab->nodes++];
	struct ina_addr addr;
	struct node_ip ip;

	snprintf(node->name, sizeof(node->name), "%s", name);
	node->role = role;
	node->number = number;
	ip = node_ip(lab, node);
	ina_ip_set(&addr, ip.family, ip.byte);
	snprintf(node->address, sizeof(node->address), "%.*s",
		 (int)sizeof(node->address) - 1, ina_ip_text(&addr));
	return node;
}
