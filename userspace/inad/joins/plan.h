/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job's plan as inad holds it: addresses, and a tree for each reducer. It
 * names no ranks, so it fits any job that runs on exactly its hosts.
 */
#ifndef INA_INAD_JOINS_PLAN_H
#define INA_INAD_JOINS_PLAN_H

#include <jansson.h>
#include <linux/ina_wire.h>

#include <control/message.h>
#include <util/loop.h>
#include <util/net/address.h>

#define PLAN_NONE 0xffff

/* Nodes are numbered: the workers, the other hosts, then the switches. */
struct plan_tree {
	u16 reducer;
	u32 weight;
	u16 *next; /* each node's next hop; PLAN_NONE if not in the tree */
	bool *merges; /* for each node; a switch that does not merge relays */
};

struct plan {
	TAILQ_ENTRY(plan) link;
	json_t *document;
	u64 id; /* never 0 */
	u32 workers, hosts, nodes, trees;
	struct ina_addr *addr; /* of each node; a switch's has the switch port */
	struct plan_tree *tree;
	u16 self; /* this inad's switch, or PLAN_NONE */
};

/* Returns NULL, with the reason in @error, if @document is not a valid plan. */
struct plan *plan_parse(json_t *document, char error[INA_ERROR_BYTES]);
void plan_free(struct plan *plan);

/**
 * plan_host() - find a host in a plan
 * @plan: the plan to search
 * @addr: its port is ignored
 *
 * Return: its node, or PLAN_NONE.
 */
u32 plan_host(const struct plan *plan, const struct ina_addr *addr);

/**
 * plan_switch() - find a switch in a plan
 * @plan: the plan to search
 * @addr: its port is ignored
 *
 * Return: its node, or PLAN_NONE.
 */
u32 plan_switch(const struct plan *plan, const struct ina_addr *addr);

/**
 * plan_tree() - find a reducer's tree
 * @plan: the plan to search
 * @host: the reducer's node
 *
 * Return: the tree, or NULL if @host is not a reducer.
 */
const struct plan_tree *plan_tree(const struct plan *plan, u32 host);

/**
 * plan_is_switch() - whether a node of a plan is a switch
 * @plan: the plan
 * @node: any node number, even one out of range
 */
static inline bool plan_is_switch(const struct plan *plan, u32 node)
{
	return node >= plan->hosts && node < plan->nodes;
}

#endif /* INA_INAD_JOINS_PLAN_H */
