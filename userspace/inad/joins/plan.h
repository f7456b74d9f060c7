/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job's plan as inad holds it: addresses, and a tree for each reducer. It
 * names no ranks, so it fits any job that runs on exactly its hosts.
 */
#ifndef INAD_PLAN_H
#define INAD_PLAN_H

#include <jansson.h>
#include <linux/ina_wire.h>

#include "util/net/address.h"
#include "util/loop.h"
#include "control/message.h"

#define PLANS_MAX 256
#define PLAN_NONE 0xffff

/* Nodes are numbered: the workers, the other hosts, then the switches. */
struct plan_tree {
	u16 reducer;
	u32 weight;
	u16 *next; /* for each node, its next stop; PLAN_NONE if not in the tree */
	bool *merges; /* for each node; a switch that does not, relays */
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

/* NULL explains. */
struct plan *plan_parse(json_t *document, char error[INA_ERROR_BYTES]);
void plan_free(struct plan *plan);

/* Each returns a node, or PLAN_NONE. */
u32 plan_host(const struct plan *plan, const struct ina_addr *addr);
u32 plan_switch(const struct plan *plan, const struct ina_addr *addr);

/* NULL if @host is no reducer. */
const struct plan_tree *plan_tree(const struct plan *plan, u32 host);

/**
 * plan_layout() - the order in which a reducer's floats are added under a plan
 * @tree: the reducer's, or NULL if it has none
 * @host: the node of each rank
 * @ranks: how many ranks send
 * @layout: gets the groups
 *
 * Return: false if @layout is one flat group, for want of a tree or because that
 * merges at more than INA_GROUP_LEVELS levels.
 */
bool plan_layout(const struct plan_tree *tree, const u16 *host, u32 ranks,
		 struct ina_layout *layout);

static inline bool plan_is_switch(const struct plan *plan, u32 node)
{
	return node >= plan->hosts && node < plan->nodes;
}

/* The plans in force here, oldest first. */
TAILQ_HEAD(plan_list, plan);
extern struct plan_list plans;

/* Takes back those that an earlier inad held. */
void plans_start(void);
const struct plan *plans_find(u64 id);
/* Holds all of @documents in place of any that share a host with one, or none. */
int plans_apply(json_t *documents, char error[INA_ERROR_BYTES]);
/* Forgets those that have one of the addresses @hosts. Returns how many. */
u32 plans_withdraw(json_t *hosts);
/* null for 0. */
json_t *plan_id_json(u64 id);
json_t *plans_report(void);

#endif /* INAD_PLAN_H */
