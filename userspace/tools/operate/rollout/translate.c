// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <control/message.h>
#include <tools/operate/report.h>
#include <util/must.h>
#include <util/net/address.h>

#include "nodes.h"
#include "translate.h"

/* The job's nodes, numbered as inad numbers them. */
struct numbering {
	u32 *node, count, hosts;
	u32 *number; /* by the cluster's index: the place in @node plus 1, or 0 */
};

static void add_node(struct numbering *nodes, u32 node)
{
	if (nodes->number[node])
		return;
	*plan_append(nodes->node, nodes->count) = node;
	nodes->number[node] = nodes->count;
}

static struct numbering number_nodes(const struct cluster *cluster,
				     const struct route_job *job)
{
	struct numbering nodes = {
		.number = must_alloc(cluster->node_count, sizeof(u32)),
	};

	for (u32 i = 0; i < job->worker_count; i++)
		add_node(&nodes, job->workers[i]);
	for (u32 i = 0; i < job->tree_count; i++)
		add_node(&nodes, job->trees[i].reducer);
	nodes.hosts = nodes.count;
	for (u32 i = 0; i < job->tree_count; i++)
		for (u32 hop = 0; hop < job->trees[i].hop_count; hop++)
			add_node(&nodes, job->trees[i].hops[hop].from);
	return nodes;
}

static void free_numbering(struct numbering *nodes)
{
	free(nodes->node);
	free(nodes->number);
}

u8 *rollout_roles(const struct cluster *cluster, const struct route_plan *plan)
{
	u8 *roles = must_alloc(cluster->node_count, sizeof(*roles));

	for (u32 job = 0; job < plan->job_count; job++) {
		struct numbering nodes =
			number_nodes(cluster, &plan->jobs[job]);

		for (u32 i = 0; i < nodes.count; i++)
			roles[nodes.node[i]] |=
				i < nodes.hosts ? ROLLOUT_HOST : ROLLOUT_SWITCH;
		free_numbering(&nodes);
	}
	return roles;
}

static json_t *translate_tree(const struct numbering *nodes,
			      const struct route_tree *tree)
{
	json_t *next = json_array(), *merge = json_array();

	for (u32 i = 0; i < nodes->count; i++)
		json_array_append_new(next, json_integer(-1));
	for (u32 i = 0; i < tree->hop_count; i++) {
		const struct route_hop *hop = &tree->hops[i];
		u32 from = nodes->number[hop->from] - 1;

		json_array_set_new(next, from,
				   json_integer(nodes->number[hop->to] - 1));
		if (hop->merges)
			json_array_append_new(merge, json_integer(from));
	}
	return json_pack("{si si so so}", "reducer",
			 nodes->number[tree->reducer] - 1, "weight",
			 tree->columns, "next", next, "merge", merge);
}

static int check_addresses(struct rollout *rollout,
			   const struct numbering *nodes, char *error)
{
	const struct cluster_node *named = rollout->cluster->nodes;

	for (u32 i = 0; i < nodes->count; i++) {
		u32 node = nodes->node[i];
		const struct ina_addr *addr =
			rollout_address(rollout, node, error);

		if (!addr)
			return -EINVAL;
		for (u32 j = 0; j < i; j++) {
			const struct ina_addr *other =
				&rollout->addr[nodes->node[j]];

			if (ina_ip_equal(addr, other) ||
			    ina_addr_family(addr) != ina_addr_family(other))
				return plan_explain(
					error, -EINVAL,
					"%s is at %s and %s at %s; a job's nodes need different addresses of one family",
					named[nodes->node[j]].name,
					ina_ip_text(other), named[node].name,
					ina_ip_text(addr));
		}
	}
	return 0;
}

static json_t *address_list(const struct rollout *rollout, const u32 *node,
			    u32 count)
{
	json_t *list = json_array();

	for (u32 i = 0; i < count; i++)
		json_array_append_new(list, json_string(ina_ip_text(
						    &rollout->addr[node[i]])));
	return list;
}

/* The id is a hash of the plan, so applying the same plan again changes nothing. */
static void add_id(json_t *document)
{
	char *text = json_dumps(document, JSON_COMPACT);
	char id[2 * sizeof(u64) + 1];
	u8 hash[crypto_generichash_BYTES];

	crypto_generichash(hash, sizeof(hash), (const u8 *)text, strlen(text),
			   NULL, 0);
	sodium_bin2hex(id, sizeof(id), hash, sizeof(u64));
	put(document, "id", json_string(id));
	free(text);
}

static json_t *translate_job(const struct rollout *rollout,
			     const struct numbering *nodes,
			     const struct route_job *job)
{
	json_t *trees = json_array(), *document;

	for (u32 i = 0; i < job->tree_count; i++)
		if (job->trees[i].columns)
			json_array_append_new(
				trees, translate_tree(nodes, &job->trees[i]));
	document = json_pack("{si so so so}", "workers", job->worker_count,
			     "hosts",
			     address_list(rollout, nodes->node, nodes->hosts),
			     "switches",
			     address_list(rollout, nodes->node + nodes->hosts,
					  nodes->count - nodes->hosts),
			     "trees", trees);
	add_id(document);
	return document;
}

json_t *rollout_translate(struct rollout *rollout, const struct route_job *job,
			  char error[PLAN_ERROR_BYTES])
{
	struct numbering nodes = number_nodes(rollout->cluster, job);
	json_t *document = NULL;

	if (nodes.hosts > INA_RANKS_MAX ||
	    nodes.count - nodes.hosts > PLAN_SWITCHES_MAX)
		plan_explain(
			error, -EINVAL,
			"job %s has %u hosts and %u switches; inad takes at most %d and %d",
			job->name, nodes.hosts, nodes.count - nodes.hosts,
			INA_RANKS_MAX, PLAN_SWITCHES_MAX);
	else if (!check_addresses(rollout, &nodes, error))
		document = translate_job(rollout, &nodes, job);
	free_numbering(&nodes);
	return document;
}
