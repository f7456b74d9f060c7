// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The model: its nodes and links, and what follows from them. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "cluster.h"
#include "hostlist.h"

#define LINK_KEY_BYTES 24

struct cluster *cluster_new(void)
{
	struct cluster *cluster = must_alloc(1, sizeof(*cluster));

	cluster->node_index = json_object();
	cluster->link_index = json_object();
	return cluster;
}

void cluster_free_pools(struct cluster_node *host)
{
	for (u32 i = 0; i < host->pool_count; i++) {
		free(host->pools[i].type);
		free(host->pools[i].resource);
		free(host->pools[i].shares);
	}
	free(host->pools);
	host->pools = NULL;
	host->pool_count = 0;
}

void cluster_free(struct cluster *cluster)
{
	if (!cluster)
		return;
	for (u32 i = 0; i < cluster->node_count; i++) {
		free(cluster->nodes[i].name);
		free(cluster->nodes[i].address);
		free(cluster->nodes[i].gpu_type);
		free(cluster->nodes[i].links);
		cluster_free_pools(&cluster->nodes[i]);
	}
	for (u32 i = 0; i < cluster->assumption_count; i++)
		free(cluster->assumptions[i]);
	json_decref(cluster->partitions);
	json_decref(cluster->node_index);
	json_decref(cluster->link_index);
	free(cluster->assumptions);
	free(cluster->nodes);
	free(cluster->links);
	free(cluster);
}

static u32 look_up(const json_t *index, const char *key)
{
	const json_t *found = json_object_get(index, key);

	return found ? json_integer_value(found) : CLUSTER_NONE;
}

static void enter(json_t *index, const char *key, u32 value)
{
	if (json_object_set_new_nocheck(index, key, json_integer(value)))
		abort();
}

static const char *link_key(char key[LINK_KEY_BYTES], u32 a, u32 b)
{
	snprintf(key, LINK_KEY_BYTES, "%llx %llx", ina_min(a, b),
		 ina_max(a, b));
	return key;
}

u32 cluster_find(const struct cluster *cluster, const char *name)
{
	return look_up(cluster->node_index, name);
}

u32 cluster_find_link(const struct cluster *cluster, u32 a, u32 b)
{
	char key[LINK_KEY_BYTES];

	return look_up(cluster->link_index, link_key(key, a, b));
}

u32 cluster_add_node(struct cluster *cluster, const char *name, bool is_switch)
{
	enter(cluster->node_index, name, cluster->node_count);
	*plan_append(cluster->nodes, cluster->node_count) =
		(struct cluster_node){
			.name = plan_strdup(name),
			.is_switch = is_switch,
			.ingress_gbps = INFINITY,
			.cpus = INFINITY,
			.free_cpus = INFINITY,
			.memory_mib = INFINITY,
			.free_memory_mib = INFINITY,
		};
	cluster->hosts += !is_switch;
	return cluster->node_count - 1;
}

u32 cluster_add_link(struct cluster *cluster, u32 a, u32 b, double gbps)
{
	char key[LINK_KEY_BYTES];

	enter(cluster->link_index, link_key(key, a, b), cluster->link_count);
	*plan_append(cluster->links, cluster->link_count) =
		(struct cluster_link){ .ends = { a, b }, .gbps = gbps };
	return cluster->link_count - 1;
}

void cluster_assume(struct cluster *cluster, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*plan_append(cluster->assumptions, cluster->assumption_count) =
		must_vformat(format, args);
	va_end(args);
}

static void put_hosts_first(struct cluster *cluster)
{
	u32 count = cluster->node_count, next[2] = { 0, cluster->hosts };
	struct cluster_node *old = must_alloc(count, sizeof(*old));
	u32 *moved = must_alloc(count, sizeof(*moved));
	char key[LINK_KEY_BYTES];

	for (u32 i = 0; i < count; i++)
		old[i] = cluster->nodes[i];
	for (u32 i = 0; i < count; i++) {
		moved[i] = next[old[i].is_switch]++;
		cluster->nodes[moved[i]] = old[i];
		enter(cluster->node_index, old[i].name, moved[i]);
	}
	json_object_clear(cluster->link_index);
	for (u32 i = 0; i < cluster->link_count; i++) {
		u32 *ends = cluster->links[i].ends;

		ends[0] = moved[ends[0]];
		ends[1] = moved[ends[1]];
		enter(cluster->link_index, link_key(key, ends[0], ends[1]), i);
	}
	free(moved);
	free(old);
}

static void list_links(struct cluster *cluster)
{
	for (u32 i = 0; i < cluster->node_count; i++) {
		struct cluster_node *node = &cluster->nodes[i];

		node->link_count = 0;
		node->rack = node->level = node->island = CLUSTER_NONE;
	}
	for (u32 i = 0; i < cluster->link_count * 2; i++) {
		const u32 *ends = cluster->links[i / 2].ends;
		struct cluster_node *node = &cluster->nodes[ends[i % 2]];

		*plan_append(node->links, node->link_count) = i / 2;
		if (!node->is_switch && node->rack == CLUSTER_NONE &&
		    cluster->nodes[ends[!(i % 2)]].is_switch)
			node->rack = ends[!(i % 2)];
	}
}

static u32 *field_of(struct cluster_node *node, bool level)
{
	return level ? &node->level : &node->island;
}

/*
 * Breadth-first search that copies the island, or counts up the level, from the
 * @count nodes in @queue to all that they reach.
 */
static void spread(struct cluster *cluster, u32 *queue, u32 count, bool level)
{
	for (u32 head = 0; head < count; head++) {
		struct cluster_node *node = &cluster->nodes[queue[head]];

		for (u32 i = 0; i < node->link_count; i++) {
			u32 other = cluster_other_end(
				&cluster->links[node->links[i]], queue[head]);
			u32 *field = field_of(&cluster->nodes[other], level);

			if (*field != CLUSTER_NONE)
				continue;
			*field = *field_of(node, level) + level;
			queue[count++] = other;
		}
	}
}

void cluster_finish(struct cluster *cluster)
{
	u32 *queue = must_alloc(cluster->node_count, sizeof(*queue));

	put_hosts_first(cluster);
	list_links(cluster);
	for (u32 i = 0; i < cluster->hosts; i++) {
		cluster->nodes[i].level = 0;
		queue[i] = i;
	}
	spread(cluster, queue, cluster->hosts, true);
	cluster->islands = 0;
	for (u32 i = 0; i < cluster->node_count; i++) {
		struct cluster_node *node = &cluster->nodes[i];

		if (node->level == CLUSTER_NONE)
			node->level = 1;
		if (node->island != CLUSTER_NONE)
			continue;
		node->island = cluster->islands++;
		*queue = i;
		spread(cluster, queue, 1, false);
	}
	free(queue);
}

int cluster_find_hosts(const struct cluster *cluster, const char *what,
		       const char *list, u32 **hosts, u32 *count,
		       char error[PLAN_ERROR_BYTES])
{
	bool *seen = must_alloc(cluster->node_count, sizeof(*seen));
	struct hostlist names;
	int err = hostlist_expand(list, &names, error);

	if (!err && !names.count)
		err = plan_explain(error, -EINVAL, "the list is empty");
	*hosts = must_alloc(names.count, sizeof(**hosts));
	*count = names.count;
	for (u32 i = 0; !err && i < names.count; i++) {
		u32 host = cluster_find(cluster, names.names[i]);
		const char *fault = NULL;

		if (host == CLUSTER_NONE)
			fault = "is an unknown host: the cluster does not have it";
		else if (host >= cluster->hosts)
			fault = "is a switch, not a host";
		else if (seen[host])
			fault = "is named twice";
		else
			seen[host] = true;
		(*hosts)[i] = host;
		if (fault)
			err = plan_explain(error, -EINVAL, "%s %s",
					   names.names[i], fault);
	}
	hostlist_free(&names);
	free(seen);
	if (!err)
		return 0;
	free(*hosts);
	*hosts = NULL;
	*count = 0;
	return plan_explain(error, err, "%s: %s", what, error);
}
