// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include <plan/cluster/kubernetes/kubernetes.h>
#include <plan/cluster/pools.h>

#include "job.h"
#include "requests.h"

static json_t *request_part(const struct cluster_node *host,
			    const struct place_job *job,
			    const struct place_part *part)
{
	json_t *limits = json_object(), *annotations = json_object();

	for (u32 p = 0; p < host->pool_count; p++) {
		const char *resource = host->pools[p].resource;
		bool annotated = !strcmp(resource, KUBE_SHARE_COUNT);
		u32 count = place_part_gpus(part, p);

		if (count)
			json_object_set_new(annotated ? annotations : limits,
					    resource,
					    json_sprintf("%u", count));
		if (count && annotated)
			json_object_set_new(
				annotations, KUBE_SHARE_MILLI,
				json_sprintf("%u",
					     job->milli ?: CLUSTER_MILLI));
	}
	if (job->cpus)
		json_object_set_new(limits, "cpu",
				    json_sprintf("%.0f",
						 ceil(part->gpus * job->cpus)));
	if (job->memory_mib)
		json_object_set_new(
			limits, "memory",
			json_sprintf("%.0fMi",
				     ceil(part->gpus * job->memory_mib)));
	return json_pack("{s:s,s:o,s:o}", "node", host->name, "limits", limits,
			 "annotations", annotations);
}

json_t *place_pod_requests(const struct cluster *cluster,
			   const struct place_job *job,
			   const struct placement *placement)
{
	const struct place_part *parts = placement->parts;
	json_t *pods;

	for (u32 i = 0; i < placement->cost.hosts; i++)
		if (!cluster_pool(&cluster->nodes[parts[i].host], 0).resource)
			return NULL;
	pods = json_array();
	for (u32 i = 0; i < placement->cost.hosts; i++)
		json_array_append_new(
			pods, request_part(&cluster->nodes[parts[i].host], job,
					   &parts[i]));
	return pods;
}
