// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>
#include <strings.h>

#include "hostlist.h"
#include "partition.h"

static bool says(const json_t *partition, const char *key, const char *value)
{
	const char *text = json_string_value(json_object_get(partition, key));

	return text && !strcasecmp(text, value);
}

const char **partition_list(const struct cluster *cluster)
{
	const char **list = must_alloc(
		json_object_size(cluster->partitions) + 1, sizeof(*list));
	const char *name;
	json_t *each;
	u32 count = 0;

	for (int usual = 1; usual >= 0; usual--)
		json_object_foreach(cluster->partitions, name, each)
			if (*name && says(each, "Default", "YES") == usual &&
			    (says(each, "State", "UP") ||
			     !json_object_get(each, "State")))
				list[count++] = name;
	return list;
}

/* Returns false if @nodes has a name that is no host's: ALL, or a NodeSet's. */
static bool mark_listed(const struct cluster *cluster, const char *nodes,
			bool *inside)
{
	char error[PLAN_ERROR_BYTES];
	struct hostlist list;
	bool known = !hostlist_expand(nodes, &list, error);

	for (u32 i = 0; i < list.count; i++) {
		u32 host = cluster_find(cluster, list.names[i]);

		if (host < cluster->hosts)
			inside[host] = true;
		else
			known = false;
	}
	hostlist_free(&list);
	return known;
}

bool *partition_hosts(const struct cluster *cluster, const char *name)
{
	json_t *partition = json_object_get(cluster->partitions, name);
	json_t *members = json_object_get(partition, "members");
	const char *nodes =
		json_string_value(json_object_get(partition, "Nodes"));
	bool *inside, all;

	if (!partition || !*name)
		return NULL;
	inside = must_alloc(cluster->hosts, sizeof(*inside));
	/*
	 * The nodes' own Partitions are exact, so the partition's Nodes only
	 * serve without them.
	 */
	all = !json_object_size(members) && nodes &&
	      !mark_listed(cluster, nodes, inside);
	for (u32 i = 0; i < cluster->hosts; i++)
		inside[i] |= all ||
			     json_object_get(members, cluster->nodes[i].name);
	return inside;
}
