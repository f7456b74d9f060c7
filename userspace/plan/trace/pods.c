// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The pods that `kubectl get pods -o json` prints, as a trace. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include <plan/cluster/kubernetes/kubernetes.h>
#include <plan/file.h>

#include "pods.h"

static int read_time(struct cluster_reader *reader, const struct kube_pod *pod,
		     const json_t *parent, const char *key, double *seconds)
{
	struct tm date = {};
	const char *rest =
		strptime(kube_text(parent, key) ?: "", "%Y-%m-%d", &date);

	rest = rest && *rest && strchr("T ", *rest) ?
		       strptime(rest + 1, "%H:%M:%S", &date) :
		       NULL;
	if (rest && *rest == '.')
		rest += 1 + strspn(rest + 1, "0123456789");
	rest = rest ? strptime(rest, "%z", &date) : NULL;
	/* timegm() clears the offset. */
	*seconds = -date.tm_gmtoff;
	*seconds += timegm(&date);
	if (rest && !*rest)
		return 0;
	return reader_fail(reader,
			   "%s: %s is not a time such as 2024-03-31T23:59:00Z",
			   pod->name, key);
}

/* From its start to the end of its last container. */
static int read_duration(struct cluster_reader *reader,
			 const struct kube_pod *pod, const json_t *status,
			 double *seconds)
{
	double start, end;
	json_t *container;
	int err;
	size_t i;

	*seconds = pod->ended ? 0 : INFINITY;
	err = read_time(reader, pod, status, "startTime", &start);
	json_array_foreach(kube_get(status, "containerStatuses"), i,
			   container) {
		const json_t *ended =
			kube_get(container, "state", "terminated");

		if (err || !kube_get(ended, "finishedAt"))
			continue;
		err = read_time(reader, pod, ended, "finishedAt", &end);
		*seconds = fmax(*seconds, end - start);
	}
	return err;
}

/* A MIG profile is in the resource's name; a product, in the node selector. */
static const char *type_of(const json_t *object, const struct kube_pod *pod)
{
	const char *resource =
		json_object_iter_key(json_object_iter(pod->gpus));

	return kube_mig_profile(resource ?: "")				      ?:
		       kube_product(kube_get(object, "spec", "nodeSelector")) ?:
		       kube_product(
			       kube_get(object, "metadata", "annotations"));
}

static int add_pod(struct trace *trace, struct cluster_reader *reader,
		   const json_t *object, const struct kube_pod *pod)
{
	const json_t *status = kube_get(object, "status");
	const char *type = type_of(object, pod);
	struct trace_job job = {
		.path = reader->path,
		.line = ++trace->rows,
		.gpus = pod->gpu_count,
		.milli = pod->milli,
		.one_host = true,
		.submit = trace->count,
		.duration = INFINITY,
		.cpus = pod->cpus,
		.memory_mib = pod->memory_mib,
	};

	if (!trace->timeless) {
		if (!kube_get(status, "startTime")) {
			trace->never_started++;
			return 0;
		}
		if (read_time(reader, pod, kube_get(object, "metadata"),
			      "creationTimestamp", &job.submit) ||
		    read_duration(reader, pod, status, &job.duration))
			return -EINVAL;
		trace->unfinished += !pod->ended;
	}
	job.name = plan_strdup(pod->name);
	job.gpu_types = type && job.gpus ? plan_strdup(type) : NULL;
	*plan_append(trace->jobs, trace->count) = job;
	return 0;
}

int trace_add_pods(struct trace *trace, const char *path, const char *text,
		   char error[PLAN_ERROR_BYTES])
{
	struct cluster_reader reader = { .path = path, .error = error };
	json_t *document = plan_parse_json(path, text, error);
	json_t *pods = kube_objects(document, "Pod");
	int err = document ? 0 : -EINVAL;

	if (!err && !json_array_size(pods))
		err = reader_fail(
			&reader,
			"this JSON has no pods; give the output of kubectl get pods -A -o json");
	for (size_t i = 0; !err && i < json_array_size(pods); i++) {
		const json_t *object = json_array_get(pods, i);
		struct kube_pod pod;

		err = kube_read_pod(&reader, object, &pod);
		err = err ?: add_pod(trace, &reader, object, &pod);
		kube_pod_free(&pod);
	}
	json_decref(pods);
	json_decref(document);
	return err;
}
