// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Kubernetes' lists and quantities, and what a pod requests. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include <util/display.h>
#include <util/macros.h>

#include "kubernetes.h"

#define QUANTITY_MAX 1e18
#define CPUS_MAX 1e9
#define MIG_PREFIX "nvidia.com/mig-"

json_t *kube_walk(const json_t *object, const char *const *keys)
{
	json_t *value = json_object_get(object, *keys);

	while (*++keys)
		value = json_object_get(value, *keys);
	return json_is_null(value) ? NULL : value;
}

bool kube_is_document(const json_t *document)
{
	return kube_text(document, "kind") && !kube_get(document, "version");
}

json_t *kube_objects(json_t *document, const char *kind)
{
	const char *outer = kube_text(document, "kind") ?: "";
	json_t *found = json_array(), *item;
	/* The API server's own NodeList and PodList leave out each item's kind. */
	bool all = !strncmp(outer, kind, strlen(kind)) &&
		   !strcmp(outer + strlen(kind), "List");
	size_t i;

	if (!strcmp(outer, kind))
		json_array_append(found, document);
	json_array_foreach(kube_get(document, "items"), i, item)
		if (all || !strcmp(kube_text(item, "kind") ?: "", kind))
			json_array_append(found, item);
	return found;
}

static double scale_of(const char *suffix)
{
	static const char decimal[] = "num kMGTPE", binary[] = "KMGTPE";

	if (!*suffix)
		return 1;
	if (!suffix[1] && *suffix != ' ' && strchr(decimal, *suffix))
		return pow(1000, strchr(decimal, *suffix) - decimal - 3);
	if (!strcmp(suffix + 1, "i") && strchr(binary, *suffix))
		return pow(1024, strchr(binary, *suffix) - binary + 1);
	return NAN;
}

int kube_quantity(struct cluster_reader *reader, const char *owner,
		  const char *key, const json_t *value, double *number)
{
	const char *text = json_string_value(value);
	char *end;

	*number = json_is_number(value) || !value ? json_number_value(value) :
						    NAN;
	if (text && strspn(text, "+.0123456789") && !strpbrk(text, "xX")) {
		*number = strtod(text, &end);
		*number *= end > text ? scale_of(end) : NAN;
	}
	if (*number >= 0 &&
	    *number <= (strcmp(key, "cpu") ? QUANTITY_MAX : CPUS_MAX))
		return 0;
	*number = 0;
	return reader_fail(
		reader,
		"%s: %.64s is '%.64s', not a quantity such as 2, 500m or 4Gi",
		owner, key, text ?: "no string");
}

int kube_count(struct cluster_reader *reader, const char *owner,
	       const char *key, const json_t *value, u32 *count)
{
	double number;
	int err = kube_quantity(reader, owner, key, value, &number);

	*count = fmin(number, CLUSTER_GPUS_MAX);
	if (err || *count == number)
		return err;
	return reader_fail(reader,
			   "%s: %.64s is %g, not a whole number up to %d",
			   owner, key, number, CLUSTER_GPUS_MAX);
}

const char *kube_mig_profile(const char *resource)
{
	return strncmp(resource, MIG_PREFIX, strlen(MIG_PREFIX)) ?
		       NULL :
		       resource + strlen(MIG_PREFIX);
}

const char *kube_product(const json_t *labels)
{
	static const char *const keys[] = {
		"nvidia.com/gpu.product",
		"amd.com/gpu.product-name",
		"cloud.google.com/gke-accelerator",
		KUBE_SHARE_MODEL,
	};

	for (u32 i = 0; i < ARRAY_SIZE(keys); i++)
		if (kube_text(labels, keys[i]))
			return kube_text(labels, keys[i]);
	return NULL;
}

bool kube_is_gpu(const char *resource)
{
	return !fnmatch("*/gpu?(.shared)", resource, FNM_EXTMATCH) ||
	       kube_mig_profile(resource) ||
	       !strcmp(resource, KUBE_SHARE_COUNT);
}

/* A limit without a request is the request. */
static json_t *request_of(const json_t *owner, const char *resource)
{
	return kube_get(owner, "resources", "requests", resource) ?:
		       kube_get(owner, "resources", "limits", resource);
}

/*
 * Init containers run one at a time before the others, but a sidecar among them
 * runs from its start to the pod's end.
 */
static int add_up(struct cluster_reader *reader, const char *name,
		  const json_t *spec, const char *resource, double *total)
{
	const json_t *whole = kube_get(spec, "resources", "requests", resource);
	double running = 0, peak = 0, amount = 0;
	json_t *container;
	int err = 0;
	size_t i;

	json_array_foreach(kube_get(spec, "initContainers"), i, container) {
		err = err   ?:
			      kube_quantity(reader, name, resource,
					    request_of(container, resource),
					    &amount);
		peak = fmax(peak, running + amount);
		if (!strcmp(kube_text(container, "restartPolicy") ?: "",
			    "Always"))
			running += amount;
	}
	json_array_foreach(kube_get(spec, "containers"), i, container) {
		err = err   ?:
			      kube_quantity(reader, name, resource,
					    request_of(container, resource),
					    &amount);
		running += amount;
	}
	*total = fmax(peak, running);
	if (!err && whole)
		err = kube_quantity(reader, name, resource, whole, total);
	if (!err)
		err = kube_quantity(reader, name, resource,
				    kube_get(spec, "overhead", resource),
				    &amount);
	*total += amount;
	return err;
}

static void note_gpus(json_t *resources, json_t *found)
{
	const char *resource;
	json_t *value;

	json_object_foreach(resources, resource, value)
		if (kube_is_gpu(resource))
			json_object_set_new(found, resource, json_real(0));
}

static int read_gpus(struct cluster_reader *reader, const json_t *spec,
		     struct kube_pod *pod)
{
	static const char *const lists[] = { "initContainers", "containers" };
	json_t *container, *value;
	const char *resource;
	size_t i;

	for (u32 l = 0; l < ARRAY_SIZE(lists); l++) {
		json_array_foreach(kube_get(spec, lists[l]), i, container) {
			note_gpus(kube_get(container, "resources", "requests"),
				  pod->gpus);
			note_gpus(kube_get(container, "resources", "limits"),
				  pod->gpus);
		}
	}
	if (json_object_size(pod->gpus) > CLUSTER_POOLS_MAX)
		return reader_fail(reader,
				   "%s requests more than %d types of GPU",
				   pod->name, CLUSTER_POOLS_MAX);
	json_object_foreach(pod->gpus, resource, value) {
		double total;
		u32 count;
		int err = add_up(reader, pod->name, spec, resource, &total);

		json_real_set(value, total);
		err = err   ?:
			      kube_count(reader, pod->name, resource, value,
					 &count);
		if (err)
			return err;
		pod->gpu_count += count;
	}
	return 0;
}

static int read_share(struct cluster_reader *reader, const json_t *annotations,
		      struct kube_pod *pod)
{
	u32 count, milli;
	int err = kube_count(reader, pod->name, KUBE_SHARE_COUNT,
			     kube_get(annotations, KUBE_SHARE_COUNT), &count);

	err = err   ?:
		      kube_count(reader, pod->name, KUBE_SHARE_MILLI,
				 kube_get(annotations, KUBE_SHARE_MILLI),
				 &milli);
	if (err || !count || pod->gpu_count)
		return err;
	json_object_set_new(pod->gpus, KUBE_SHARE_COUNT, json_real(count));
	pod->gpu_count = count;
	pod->milli = count == 1 && milli < CLUSTER_MILLI ? milli : 0;
	pod->index = kube_text(annotations, KUBE_SHARE_INDEX);
	return 0;
}

static bool restarts_elsewhere(const json_t *object)
{
	json_t *owner;
	size_t i;

	json_array_foreach(kube_get(object, "metadata", "ownerReferences"), i,
			   owner) {
		const char *kind = kube_text(owner, "kind") ?: "";

		if (json_is_true(kube_get(owner, "controller")))
			return strcmp(kind, "DaemonSet") &&
			       strcmp(kind, "Node");
	}
	return false;
}

int kube_read_pod(struct cluster_reader *reader, const json_t *object,
		  struct kube_pod *pod)
{
	const char *phase = kube_text(object, "status", "phase") ?: "";
	const char *name = kube_text(object, "metadata", "name");
	const json_t *spec = kube_get(object, "spec");
	int err;

	*pod = (struct kube_pod){
		.name = must_format(
			"%.255s/%.255s",
			kube_text(object, "metadata", "namespace") ?: "default",
			name ?: ""),
		.node = kube_text(spec, "nodeName"),
		.ended = !strcmp(phase, "Succeeded") ||
			 !strcmp(phase, "Failed"),
		.restarts = restarts_elsewhere(object),
		.claims = json_array_size(kube_get(spec, "resourceClaims")),
		.gpus = json_object(),
	};
	if (!name || !ina_is_displayable(pod->name))
		return reader_fail(reader,
				   "a pod has no printable metadata.name");
	err = add_up(reader, pod->name, spec, "cpu", &pod->cpus);
	err = err   ?:
		      add_up(reader, pod->name, spec, "memory",
			     &pod->memory_mib);
	pod->memory_mib /= 1 << 20;
	err = err ?: read_gpus(reader, spec, pod);
	return err   ?:
		       read_share(reader,
				  kube_get(object, "metadata", "annotations"),
				  pod);
}

void kube_pod_free(struct kube_pod *pod)
{
	json_decref(pod->gpus);
	free(pod->name);
}
