// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include <tools/operate/report.h>
#include <util/must.h>
#include <util/net/address.h>
#include <util/text.h>

#include "client.h"
#include "inventory.h"

void inventory_add_host(struct inventory *inventory, const char *name,
			const struct ina_addr *addr)
{
	struct inventory_node *node;

	for (u32 i = 0; i < inventory->host_count; i++)
		if (ina_ip_equal(&inventory->hosts[i].node.addr, addr))
			return;
	node = &plan_append(inventory->hosts, inventory->host_count)->node;
	node->name = plan_strdup(name ?: ina_ip_text(addr));
	node->addr = *addr;
}

void inventory_add_node(struct inventory *inventory,
			const struct cluster_node *from)
{
	struct inventory_node *node =
		&plan_append(inventory->hosts, inventory->host_count)->node;
	char error[PLAN_ERROR_BYTES];

	node->name = plan_strdup(from->name);
	if (remote_resolve(from, &node->addr, error))
		ina_explain(node->reason, 0, "%s", error);
}

/* Gets the status of those @nodes that have not been asked yet. Frees @nodes. */
static void describe(const struct remote_client *client,
		     struct inventory_node **nodes, u32 count)
{
	struct remote_call *calls = must_alloc(count, sizeof(*calls));
	u32 asked = 0;

	for (u32 i = 0; i < count; i++)
		if (!nodes[i]->status && !*nodes[i]->reason)
			calls[asked++] = (struct remote_call){
				.node = i,
				.addr = nodes[i]->addr,
				.request = "{\"command\":\"describe\"}",
			};
	remote_call_all(client, calls, asked);
	for (u32 i = 0; i < asked; i++) {
		nodes[calls[i].node]->status = calls[i].reply;
		strcpy(nodes[calls[i].node]->reason, calls[i].reason);
	}
	free(calls);
	free(nodes);
}

/*
 * Returns the index of the endpoint at the "address" of @object, which is added
 * if it is new. INVENTORY_NONE if that is no address of the IP version of
 * @user.
 */
static u32 find_or_add_endpoint(struct inventory *inventory,
				const json_t *object, struct ina_addr user)
{
	struct inventory_endpoint *endpoint;
	struct ina_addr addr;

	if (!ina_ip_parse(text_at(object, "address"), &addr) ||
	    ina_addr_family(&addr) != ina_addr_family(&user))
		return INVENTORY_NONE;
	for (u32 i = 0; i < inventory->endpoint_count; i++)
		if (ina_ip_equal(&inventory->endpoints[i].node.addr, &addr))
			return i;
	endpoint = plan_append(inventory->endpoints, inventory->endpoint_count);
	endpoint->node.name = plan_strdup(ina_ip_text(&addr));
	endpoint->node.addr = addr;
	endpoint->parent = endpoint->known_as = INVENTORY_NONE;
	endpoint->capacity =
		json_number_value(json_object_get(object, "capacity"));
	return inventory->endpoint_count - 1;
}

static void read_endpoints(struct inventory *inventory,
			   struct inventory_host *host)
{
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(host->node.status, "endpoints"), i,
			   each) {
		u32 index =
			find_or_add_endpoint(inventory, each, host->node.addr);

		if (index == INVENTORY_NONE || inventory_lists(host, index) ||
		    host->endpoints == INA_ENDPOINTS_MAX)
			continue;
		host->endpoint[host->endpoints++] = index;
		inventory->endpoints[index].hosts++;
	}
}

/*
 * Asks all known endpoints. Returns whether that added parents, still to be
 * asked.
 */
static bool describe_endpoints(struct inventory *inventory,
			       const struct remote_client *client)
{
	u32 count = inventory->endpoint_count;
	struct inventory_node **nodes = must_alloc(count, sizeof(void *));

	for (u32 i = 0; i < count; i++)
		nodes[i] = &inventory->endpoints[i].node;
	describe(client, nodes, count);
	for (u32 i = 0; i < count; i++) {
		const struct inventory_node *node =
			&inventory->endpoints[i].node;
		u32 parent = find_or_add_endpoint(
			inventory, json_object_get(node->status, "parent"),
			node->addr);

		inventory->endpoints[i].parent = parent;
	}
	return inventory->endpoint_count > count;
}

void inventory_describe(struct inventory *inventory,
			const struct remote_client *client)
{
	struct inventory_node **nodes =
		must_alloc(inventory->host_count, sizeof(void *));
	u32 level = 0;

	for (u32 i = 0; i < inventory->host_count; i++)
		nodes[i] = &inventory->hosts[i].node;
	describe(client, nodes, inventory->host_count);
	for (u32 i = 0; i < inventory->host_count; i++)
		read_endpoints(inventory, &inventory->hosts[i]);
	while (describe_endpoints(inventory, client) &&
	       ++level < INA_GROUP_LEVELS)
		;
}

/* Each look-up may be a DNS query, so skip nodes that are unlikely endpoints. */
static bool may_be_endpoint(const struct cluster_node *node)
{
	return !node->assumed && (node->aggregate_gbps || node->address ||
				  (!node->is_switch && !node->gpus));
}

void inventory_match(struct inventory *inventory, const struct cluster *cluster)
{
	u32 unknown = inventory->endpoint_count;
	char error[PLAN_ERROR_BYTES];
	struct ina_addr addr;

	for (u32 node = 0; unknown && node < cluster->node_count; node++) {
		if (!may_be_endpoint(&cluster->nodes[node]) ||
		    remote_resolve(&cluster->nodes[node], &addr, error))
			continue;
		for (u32 i = 0; i < inventory->endpoint_count; i++) {
			struct inventory_endpoint *each =
				&inventory->endpoints[i];

			if (each->known_as == INVENTORY_NONE &&
			    ina_ip_equal(&each->node.addr, &addr)) {
				each->known_as = node;
				unknown--;
			}
		}
	}
}

static void free_node(struct inventory_node *node)
{
	free(node->name);
	json_decref(node->status);
}

void inventory_free(struct inventory *inventory)
{
	for (u32 i = 0; i < inventory->host_count; i++)
		free_node(&inventory->hosts[i].node);
	for (u32 i = 0; i < inventory->endpoint_count; i++)
		free_node(&inventory->endpoints[i].node);
	free(inventory->hosts);
	free(inventory->endpoints);
}
