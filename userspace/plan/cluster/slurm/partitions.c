// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Fills in the cluster's partitions from Slurm's records. */
#include <stdlib.h>
#include <strings.h>

#include <util/display.h>

#include "partitions.h"
#include "record.h"

/* The entry that holds what PartitionName=DEFAULT gives. No name is empty. */
#define DEFAULTS ""

static json_t *entry(struct cluster *cluster, const char *name)
{
	cluster->partitions = cluster->partitions ?: json_object();
	if (!json_object_get(cluster->partitions, name))
		json_object_set_new(cluster->partitions, name,
				    json_pack("{s{}}", "members"));
	return json_object_get(cluster->partitions, name);
}

void slurm_read_partition(struct cluster *cluster,
			  const struct slurm_record *record)
{
	static const char *const keys[] = { "Nodes", "Default", "State", NULL };
	const char *name = record->pairs->value;
	json_t *partition;

	if (!*name || !ina_is_displayable(name))
		return;
	partition =
		entry(cluster, strcasecmp(name, "DEFAULT") ? name : DEFAULTS);
	for (const char *const *key = keys; *key; key++) {
		const char *value = slurm_get(record, *key);

		json_object_set_new(
			partition, *key,
			value ? json_string(value) :
				json_incref(json_object_get(
					entry(cluster, DEFAULTS), *key)));
	}
}

void slurm_join_partitions(struct cluster *cluster, const char *node,
			   const char *list)
{
	char *copy = plan_strdup(list ?: ""), *rest = copy;

	while (rest) {
		const char *name = strsep(&rest, ",");

		if (*name && ina_is_displayable(name))
			json_object_set_new(
				json_object_get(entry(cluster, name),
						"members"),
				node, json_true());
	}
	free(copy);
}
