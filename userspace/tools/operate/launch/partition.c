// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include <plan/cluster/partition.h>
#include <util/must.h>

#include "partition.h"

/* Places the job on the hosts marked in @inside, or with NULL on any. */
static int place_among(struct cluster *cluster, const bool *inside,
		       struct place_answer *answer, char *error)
{
	bool *drained = must_alloc(cluster->hosts, sizeof(*drained));
	struct placer *placer;
	int err;

	for (u32 i = 0; i < cluster->hosts; i++) {
		struct cluster_node *host = &cluster->nodes[i];

		drained[i] = host->drained;
		host->drained |= inside && !inside[i] && host->gpus;
	}
	placer = placer_new(cluster, false);
	err = place(placer, answer->policy, &answer->job, &answer->placement,
		    error);
	placer_free(placer);
	for (u32 i = 0; i < cluster->hosts; i++)
		cluster->nodes[i].drained = drained[i];
	free(drained);
	return err;
}

static int place_named(struct cluster *cluster, const char *name,
		       struct place_answer *answer, char *error)
{
	bool *inside = partition_hosts(cluster, name);
	char reason[PLAN_ERROR_BYTES];
	int err;

	if (!inside && cluster->partitions)
		return plan_explain(error, -EINVAL,
				    "the cluster has no partition %s", name);
	answer->job.partition = name;
	err = place_among(cluster, inside, answer, reason);
	free(inside);
	return err ? plan_explain(error, err, "in the partition %s, %s", name,
				  reason) :
		     0;
}

static bool holds_all(const struct cluster *cluster, const char *name,
		      const struct placement *placement)
{
	bool *inside = partition_hosts(cluster, name), all = true;

	for (u32 i = 0; i < placement->cost.hosts; i++)
		all &= inside[placement->parts[i].host];
	free(inside);
	return all;
}

/*
 * @answer has the best placement on all hosts. Keeps that if it lies within one
 * partition, and else takes the first partition in which the job fits.
 */
static int choose(struct cluster *cluster, const char **names,
		  struct place_answer *answer, char *error)
{
	for (const char **name = names; *name; name++) {
		answer->job.partition = *name;
		if (holds_all(cluster, *name, &answer->placement))
			return 0;
	}
	placement_free(&answer->placement);
	for (const char **name = names; *name; name++)
		if (!place_named(cluster, *name, answer, error))
			return 0;
	return plan_explain(
		error, -ENOSPC,
		"the job fits the cluster, but no one partition that is up; --partition NAME says what that one lacks");
}

int place_in_partition(struct cluster *cluster, struct place_answer *answer,
		       char error[PLAN_ERROR_BYTES])
{
	const char **names;
	int err;

	if (answer->job.partition)
		return place_named(cluster, answer->job.partition, answer,
				   error);
	err = place_among(cluster, NULL, answer, error);
	if (err || !cluster->partitions)
		return err;
	names = partition_list(cluster);
	err = choose(cluster, names, answer, error);
	free(names);
	return err;
}
