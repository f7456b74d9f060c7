/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Nodes and pods, as `kubectl get -o json` prints them. kubernetes.c parses
 * lists, quantities and a pod's requests. nodes.c adds nodes to a cluster, and
 * subtracts what their pods request.
 *
 * May use: plan/cluster/reader, plan/cluster/pools.
 */
#ifndef INA_PLAN_CLUSTER_KUBERNETES_KUBERNETES_H
#define INA_PLAN_CLUSTER_KUBERNETES_KUBERNETES_H

#include <plan/cluster/pools.h>
#include <plan/cluster/reader.h>

/* Alibaba's GPU sharing: a node's resource, and a pod's annotations. */
#define KUBE_SHARE_COUNT POOL_SHARED_RESOURCE
#define KUBE_SHARE_MILLI "alibabacloud.com/gpu-milli"
#define KUBE_SHARE_INDEX "alibabacloud.com/gpu-index"
#define KUBE_SHARE_MODEL "alibabacloud.com/gpu-card-model"

struct kube_pod {
	char *name; /* "namespace/name" */
	const char *node; /* NULL until it is scheduled */
	bool ended;
	bool restarts; /* a controller restarts it elsewhere if it is deleted */
	bool claims; /* it has devices by dynamic resource allocation */
	double cpus, memory_mib;
	json_t *gpus; /* how many it requests, by resource */
	u32 gpu_count; /* their sum */
	u32 milli; /* thousandths of each, if it shares them; or 0 */
	const char *index; /* which GPU it shares, or NULL */
};

/**
 * kube_is_document() - tell Kubernetes' JSON from ina's
 * @document: may be NULL
 *
 * Return: true if it has a "kind" and no "version".
 */
bool kube_is_document(const json_t *document);

/**
 * kube_objects() - the objects of one kind in a document
 * @document: a list, or a single object
 * @kind: "Node" or "Pod"
 *
 * Return: a new array.
 */
json_t *kube_objects(json_t *document, const char *kind);
/* The value below @object at these keys, or NULL. */
#define kube_get(object, ...) \
	kube_walk(object, (const char *const[]){ __VA_ARGS__, NULL })
#define kube_text(object, ...) json_string_value(kube_get(object, __VA_ARGS__))

/**
 * kube_walk() - look up a nested value; kube_get() is the short form
 * @object: where to begin
 * @keys: one for each level, and then NULL
 *
 * Return: the value, or NULL if it is missing or null.
 */
json_t *kube_walk(const json_t *object, const char *const *keys);

/* Reads the quantity @key of @owner, such as "500m" or "4Gi"; NULL is 0. */
int kube_quantity(struct cluster_reader *reader, const char *owner,
		  const char *key, const json_t *value, double *number);
/* As kube_quantity(), for a whole number of GPUs. */
int kube_count(struct cluster_reader *reader, const char *owner,
	       const char *key, const json_t *value, u32 *count);
bool kube_is_gpu(const char *resource);

/**
 * kube_product() - find the GPU model in a set of labels
 * @labels: a JSON object, or NULL
 *
 * Return: the model, or NULL.
 */
const char *kube_product(const json_t *labels);

/**
 * kube_mig_profile() - find the MIG profile in a resource's name
 * @resource: such as "nvidia.com/mig-1g.5gb"
 *
 * Return: the profile, or NULL.
 */
const char *kube_mig_profile(const char *resource);

/**
 * kube_read_pod() - what a pod requests, as the scheduler adds it up
 * @reader: for the error
 * @object: the pod, which must outlive @pod
 * @pod: free it with kube_pod_free(), also after an error
 *
 * Return: 0 or -EINVAL.
 */
int kube_read_pod(struct cluster_reader *reader, const json_t *object,
		  struct kube_pod *pod);

/**
 * kube_pod_free() - free what kube_read_pod() has allocated
 * @pod: the pod
 */
void kube_pod_free(struct kube_pod *pod);

#endif /* INA_PLAN_CLUSTER_KUBERNETES_KUBERNETES_H */
