// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Kubernetes' nodes as hosts, less what their pods request. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/pools.h>

#include "kubernetes.h"
#include "nodes.h"

/* Time-sliced GPUs are offered as replicas, whose type ends in -SHARED. */
static char *type_of(const json_t *labels, const char *resource)
{
	const char *type = kube_mig_profile(resource)	?:
				   kube_product(labels) ?:
							  "";
	const char *replicas = kube_text(labels, "nvidia.com/gpu.replicas");
	bool shared = !fnmatch("*.shared", resource, 0) ||
		      (replicas && strtoul(replicas, NULL, 10) > 1);

	if (!shared || cluster_type_is_slice(type))
		return plan_strdup(type);
	return must_format("%s-SHARED", *type ? type : "gpu");
}

static int read_gpus(struct cluster_reader *reader, const json_t *object,
		     struct cluster_node *host)
{
	json_t *resources = kube_get(object, "status", "allocatable"), *value;
	const char *resource;
	int err = 0;

	cluster_free_pools(host);
	pools_sum(host);
	json_object_foreach(resources, resource, value) {
		char *type;
		u32 count;

		if (err || !kube_is_gpu(resource))
			continue;
		err = kube_count(reader, host->name, resource, value, &count);
		if (err || !count)
			continue;
		type = type_of(kube_get(object, "metadata", "labels"),
			       resource);
		/*
		 * The labels name one product, so a second kind of GPU is named
		 * by its resource.
		 */
		if (pools_find(host, type)) {
			free(type);
			type = plan_strdup(resource);
		}
		err = reader_add_gpus(reader, host, type, count);
		err = err   ?:
			      reader_set_text(reader, "a resource's name",
					      &pools_find(host, type)->resource,
					      resource);
		free(type);
	}
	return err;
}

/* Sets *@tainted for a taint that only some jobs tolerate. */
static bool takes_no_pod(const json_t *object, bool *tainted)
{
	bool closed = json_is_true(kube_get(object, "spec", "unschedulable"));
	json_t *item;
	size_t i;

	json_array_foreach(kube_get(object, "status", "conditions"), i, item)
		closed |= !strcmp(kube_text(item, "type") ?: "", "Ready") &&
			  strcmp(kube_text(item, "status") ?: "", "True");
	json_array_foreach(kube_get(object, "spec", "taints"), i, item) {
		const char *key = kube_text(item, "key") ?: "";

		if (strncmp(kube_text(item, "effect") ?: "", "No", 2))
			continue;
		if (!fnmatch("node?(.cloudprovider).kubernetes.io/*", key,
			     FNM_EXTMATCH) ||
		    !strcmp(key, "ToBeDeletedByClusterAutoscaler"))
			closed = true;
		else if (!kube_is_gpu(key))
			*tainted = true;
	}
	return closed;
}

static const char *address_of(const json_t *object)
{
	json_t *item;
	size_t i;

	json_array_foreach(kube_get(object, "status", "addresses"), i, item)
		if (!strcmp(kube_text(item, "type") ?: "", "InternalIP"))
			return kube_text(item, "address");
	return NULL;
}

static int read_amount(struct cluster_reader *reader, const json_t *object,
		       const char *key, double unit, double *amount)
{
	const json_t *value = kube_get(object, "status", "allocatable", key);
	int err = kube_quantity(reader, kube_text(object, "metadata", "name"),
				key, value, amount);

	*amount = value ? *amount / unit : INFINITY;
	return err;
}

static int read_node(struct cluster_reader *reader, const json_t *object,
		     bool *tainted)
{
	const char *name = kube_text(object, "metadata", "name");
	struct cluster_node *host;
	u32 index;
	int err;

	if (!name)
		return reader_fail(reader, "a node has no metadata.name");
	err = reader_node(reader, name, false, &index);
	if (err)
		return err;
	host = &reader->cluster->nodes[index];
	if (!json_is_object(kube_get(object, "status", "allocatable")))
		return reader_fail(reader, "%s has no status.allocatable",
				   name);
	host->drained = takes_no_pod(object, &tainted[index]);
	err = reader_set_text(reader, "InternalIP", &host->address,
			      address_of(object));
	err = err ?: read_amount(reader, object, "cpu", 1, &host->cpus);
	err = err   ?:
		      read_amount(reader, object, "memory", 1 << 20,
				  &host->memory_mib);
	host->free_cpus = host->cpus;
	host->free_memory_mib = host->memory_mib;
	err = err ?: read_gpus(reader, object, host);
	tainted[index] &= host->gpus && !host->drained;
	return err;
}

int kube_read_nodes(struct cluster_reader *reader, const json_t *nodes)
{
	bool *tainted = must_alloc(CLUSTER_NODES_MAX, sizeof(*tainted));
	int err = 0;

	for (size_t i = 0; !err && i < json_array_size(nodes); i++)
		err = read_node(reader, json_array_get(nodes, i), tainted);
	reader_assume_for_nodes(
		reader,
		"the job tolerates the taints of these nodes; --hosts leaves them out",
		tainted);
	free(tainted);
	return err;
}

/*
 * Subtracts the pod's share from its GPU, which @shares finds by host and GPU
 * index. A pod that does not say which GPU it uses is taken to have one to
 * itself.
 */
static void take_share(json_t *shares, struct cluster_pool *pool,
		       const struct kube_pod *pod)
{
	char *key = must_format("%s %s", pod->node, pod->index ?: pod->name);
	const json_t *known = json_object_get(shares, key);
	size_t at = json_integer_value(known);

	if (known && at < pool->share_count) {
		pool->shares[at] -= ina_min(pod->milli, pool->shares[at]);
	} else if (pool->free) {
		json_object_set_new_nocheck(shares, key,
					    json_integer(pool->share_count));
		pool_share(pool, CLUSTER_MILLI - pod->milli);
	}
	free(key);
}

static void take_pod(struct cluster_reader *reader, struct cluster_node *host,
		     const struct kube_pod *pod)
{
	host->free_cpus = fmax(host->free_cpus - pod->cpus, 0);
	host->free_memory_mib =
		fmax(host->free_memory_mib - pod->memory_mib, 0);
	for (u32 i = 0; i < host->pool_count; i++) {
		struct cluster_pool *pool = &host->pools[i];
		u32 count = json_number_value(
			json_object_get(pod->gpus, pool->resource ?: ""));

		if (count && pod->milli)
			take_share(reader->shared_gpus, pool, pod);
		else
			pool_take(pool, count);
	}
	if (host->pool_count)
		pools_sum(host);
}

int kube_take_pods(struct cluster_reader *reader, const json_t *pods)
{
	struct cluster *cluster = reader->cluster;
	bool *claimed = must_alloc(cluster->node_count, sizeof(*claimed));
	int err = 0;

	for (size_t i = 0; !err && i < json_array_size(pods); i++) {
		struct kube_pod pod;
		u32 host;

		err = kube_read_pod(reader, json_array_get(pods, i), &pod);
		host = cluster_find(cluster, pod.node ?: "");
		/* Two files may both list a pod. */
		if (!err && !pod.ended && host != CLUSTER_NONE &&
		    !json_object_get(reader->pods, pod.name)) {
			json_object_set_new(reader->pods, pod.name,
					    json_true());
			take_pod(reader, &cluster->nodes[host], &pod);
			claimed[host] |= pod.claims;
		}
		kube_pod_free(&pod);
	}
	reader_assume_for_nodes(
		reader,
		"devices that pods hold by resourceClaims are not read, and count as free on",
		claimed);
	free(claimed);
	return err;
}
