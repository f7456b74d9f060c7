// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Writing ina's own cluster file, without the keys that are at their default. */
#include <math.h>

#include "gpus.h"
#include "keys.h"

static json_t *json_amount(double number)
{
	return number == floor(number) ? json_integer(number) :
					 json_real(number);
}

static json_t *write_key(const struct cluster_node *node, const struct key *key)
{
	const void *field = (const char *)node + key->offset;
	double number;

	if (key->kind == TEXT)
		return json_string(*(char *const *)field);
	if (key->kind == FLAG)
		return *(const bool *)field ? json_true() : NULL;
	number = number_at(node, key, key->offset);
	if (key > native_keys && key[-1].free)
		return number == number_at(node, key, key[-1].offset) ?
			       NULL :
			       json_amount(number);
	if (isinf(number) || (!number && key->kind != AMOUNT))
		return NULL;
	return json_amount(number);
}

static void put(json_t *object, const char *name, json_t *value)
{
	if (value)
		json_object_set_new(object, name, value);
}

static json_t *write_link(const struct cluster *cluster,
			  const struct cluster_link *link)
{
	const double *loads = link->background_gbps;
	json_t *object = json_pack("{s:[ss]}", "ends",
				   cluster->nodes[link->ends[0]].name,
				   cluster->nodes[link->ends[1]].name);

	if (isfinite(link->gbps))
		put(object, "gbps", json_amount(link->gbps));
	if (loads[0] != loads[1])
		put(object, "background_gbps",
		    json_pack("[oo]", json_amount(loads[0]),
			      json_amount(loads[1])));
	else if (loads[0])
		put(object, "background_gbps", json_amount(loads[0]));
	return object;
}

json_t *cluster_to_json(const struct cluster *cluster)
{
	json_t *nodes[2] = { json_array(), json_array() };
	json_t *links = json_array();

	for (u32 i = 0; i < cluster->node_count; i++) {
		const struct cluster_node *node = &cluster->nodes[i];
		json_t *object = json_pack("{ss}", "name", node->name);

		for (const struct key *key = native_keys; key->name; key++)
			put(object, key->name, write_key(node, key));
		native_write_gpus(object, node);
		json_array_append_new(nodes[node->is_switch], object);
	}
	for (u32 i = 0; i < cluster->link_count; i++)
		json_array_append_new(links,
				      write_link(cluster, &cluster->links[i]));
	return json_pack("{si so so so}", "version", NATIVE_VERSION, "hosts",
			 nodes[0], "switches", nodes[1], "links", links);
}
