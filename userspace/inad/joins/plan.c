// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Parses a job's plan, and checks that every path in it leads to its reducer. */
#include <errno.h>

#include <control/config/config.h>
#include <control/rank/join_abi.h>
#include <inad/net/netns.h>
#include <util/must.h>
#include <util/text.h>

#include "plan.h"

#define bad(...) ina_explain(error, -EINVAL, __VA_ARGS__)

static u32 find_node(const struct plan *plan, u32 first, u32 end,
		     const struct ina_addr *addr)
{
	for (u32 node = first; node < end; node++)
		if (ina_ip_equal(&plan->addr[node], addr))
			return node;
	return PLAN_NONE;
}

u32 plan_host(const struct plan *plan, const struct ina_addr *addr)
{
	return find_node(plan, 0, plan->hosts, addr);
}

u32 plan_switch(const struct plan *plan, const struct ina_addr *addr)
{
	return find_node(plan, plan->hosts, plan->nodes, addr);
}

const struct plan_tree *plan_tree(const struct plan *plan, u32 host)
{
	for (u32 i = 0; i < plan->trees; i++)
		if (plan->tree[i].reducer == host)
			return &plan->tree[i];
	return NULL;
}

static int read_addresses(struct plan *plan, json_t *list, u32 first,
			  char *error)
{
	json_t *value;
	size_t i;

	json_array_foreach(list, i, value) {
		const char *text = json_string_value(value) ?: "";
		struct ina_addr *addr = &plan->addr[first + i];

		if (!ina_ip_parse(text, addr) || !ina_ip_is_unicast(addr))
			return bad("\"%.64s\" is not a unicast address", text);
		if (find_node(plan, first, first + i, addr) != PLAN_NONE)
			return bad("two nodes have the address %s", text);
		if (ina_addr_family(addr) != ina_addr_family(plan->addr))
			return bad("its addresses mix IPv4 and IPv6");
		addr->port = htons(config_port(INA_PORT_SWITCH));
	}
	return 0;
}

static u32 find_self(const struct plan *plan)
{
	struct route route;

	for (u32 node = plan->hosts; config.sw.on && node < plan->nodes; node++)
		if (!netns_route(own_netns, NULL, &plan->addr[node], &route) &&
		    route.local)
			return node;
	return PLAN_NONE;
}

/* PLAN_NONE for anything but a number below @end. */
static u32 read_node(const json_t *value, u32 end)
{
	u64 node = json_integer_value(value);

	return json_is_integer(value) && node < end ? node : PLAN_NONE;
}

static bool leads_to_reducer(const struct plan *plan,
			     const struct plan_tree *tree, u32 node)
{
	for (u32 hops = 0; hops <= JOIN_HEIGHT_MAX; hops++) {
		node = tree->next[node];
		if (!plan_is_switch(plan, node))
			return node == tree->reducer;
	}
	return false;
}

static int check_tree(const struct plan *plan, const struct plan_tree *tree,
		      char *error)
{
	for (u32 node = 0; node < plan->nodes; node++)
		if (tree->next[node] != PLAN_NONE &&
		    !leads_to_reducer(plan, tree, node))
			return bad("the hops from %s do not lead to %s",
				   ina_ip_text(&plan->addr[node]),
				   ina_ip_text(&plan->addr[tree->reducer]));
	return 0;
}

static int read_tree(struct plan *plan, struct plan_tree *tree, json_t *object,
		     char *error)
{
	json_t *next = json_object_get(object, "next"), *value;
	size_t i;

	tree->reducer =
		read_node(json_object_get(object, "reducer"), plan->hosts);
	tree->weight = read_node(json_object_get(object, "weight"), PLAN_NONE);
	if (tree->reducer == PLAN_NONE || !tree->weight ||
	    tree->weight == PLAN_NONE || json_array_size(next) != plan->nodes)
		return bad("a tree lacks its reducer, weight or next hops");
	tree->next = must_alloc(1, plan->nodes * sizeof(*tree->next));
	json_array_foreach(next, i, value)
		tree->next[i] = read_node(value, plan->nodes);
	tree->next[tree->reducer] = PLAN_NONE;
	tree->merges = must_alloc(1, plan->nodes * sizeof(*tree->merges));
	json_array_foreach(json_object_get(object, "merge"), i, value) {
		u32 node = read_node(value, plan->nodes);

		if (plan_is_switch(plan, node))
			tree->merges[node] = true;
	}
	return check_tree(plan, tree, error);
}

static int read_trees(struct plan *plan, json_t *trees, char *error)
{
	plan->trees = json_array_size(trees);
	plan->tree = must_alloc(1, plan->trees * sizeof(*plan->tree));
	for (u32 i = 0; i < plan->trees; i++) {
		struct plan_tree *tree = &plan->tree[i];

		if (read_tree(plan, tree, json_array_get(trees, i), error))
			return -EINVAL;
		if (plan_tree(plan, tree->reducer) != tree)
			return bad("%s has two trees",
				   ina_ip_text(&plan->addr[tree->reducer]));
	}
	return 0;
}

static int read_plan(struct plan *plan, json_t *document, char *error)
{
	json_t *hosts, *switches, *trees;
	const char *id;
	int workers;

	if (json_unpack(document, "{ss si so so so}", "id", &id, "workers",
			&workers, "hosts", &hosts, "switches", &switches,
			"trees", &trees))
		return bad(
			"it lacks its id, workers, hosts, switches or trees");
	plan->id = strtoull(id, NULL, 16);
	plan->workers = workers;
	plan->hosts = json_array_size(hosts);
	plan->nodes = plan->hosts + json_array_size(switches);
	if (!plan->id || !plan->workers || plan->workers > plan->hosts ||
	    !json_array_size(trees) || json_array_size(trees) > plan->hosts)
		return bad("its id, workers or trees are not valid");
	if (plan->hosts > INA_RANKS_MAX ||
	    json_array_size(switches) > PLAN_SWITCHES_MAX)
		return bad("it has more than %d hosts or %d switches",
			   INA_RANKS_MAX, PLAN_SWITCHES_MAX);
	plan->addr = must_alloc(1, plan->nodes * sizeof(*plan->addr));
	if (read_addresses(plan, hosts, 0, error) ||
	    read_addresses(plan, switches, plan->hosts, error))
		return -EINVAL;
	plan->self = find_self(plan);
	return read_trees(plan, trees, error);
}

struct plan *plan_parse(json_t *document, char error[INA_ERROR_BYTES])
{
	struct plan *plan = must_alloc(1, sizeof(*plan));

	plan->document = json_incref(document);
	if (!read_plan(plan, document, error))
		return plan;
	plan_free(plan);
	return NULL;
}

void plan_free(struct plan *plan)
{
	for (u32 i = 0; i < plan->trees; i++) {
		free(plan->tree[i].next);
		free(plan->tree[i].merges);
	}
	json_decref(plan->document);
	free(plan->tree);
	free(plan->addr);
	free(plan);
}
