// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include <plan/cluster/kubernetes/kubernetes.h>
#include <plan/cluster/slurm/gres.h>
#include <plan/cluster/slurm/record.h>
#include <plan/file.h>
#include <util/display.h>

#include "running.h"

#define AMOUNT_MAX 1e12

struct job_reader {
	struct cluster_reader base; /* for its errors */
	const struct cluster *cluster;
	struct running_jobs *running;
	json_t *index; /* of the jobs, by name */
	u32 *taken; /* GPUs, by host */
};

static struct running_job *find_job(struct job_reader *reader, const char *name)
{
	struct running_jobs *running = reader->running;
	json_t *index = json_object_get(reader->index, name);

	if (index)
		return &running->jobs[json_integer_value(index)];
	json_object_set_new_nocheck(reader->index, name,
				    json_integer(running->count));
	plan_append(running->jobs, running->count)->name = plan_strdup(name);
	return &running->jobs[running->count - 1];
}

static int add_part(struct job_reader *reader, const char *name,
		    const char *host, struct running_part part)
{
	const struct cluster *cluster = reader->cluster;
	struct running_job *job;

	part.host = cluster_find(cluster, host);
	if (part.host >= cluster->hosts)
		return reader_fail(&reader->base,
				   "the job %s runs on %s, an unknown host",
				   name, host);
	reader->taken[part.host] += part.gpus;
	if (reader->taken[part.host] > cluster->nodes[part.host].gpus)
		return reader_fail(
			&reader->base,
			"with %s, jobs hold %u GPUs of %s, which has %u", name,
			reader->taken[part.host], host,
			cluster->nodes[part.host].gpus);
	job = find_job(reader, name);
	*plan_append(job->parts, job->count) = part;
	return 0;
}

static int read_native_job(struct job_reader *reader, json_t *entry, u32 number)
{
	double cpus = 0, memory_mib = 0;
	const char *name, *host;
	json_t *hosts, *count;
	json_error_t fault;
	int pinned = 0;

	if (json_unpack_ex(entry, &fault, JSON_STRICT, "{s:s,s:o,s?F,s?F,s?b}",
			   "name", &name, "hosts", &hosts, "cpus_per_gpu",
			   &cpus, "memory_mib_per_gpu", &memory_mib, "pinned",
			   &pinned))
		return reader_fail(&reader->base, "job %u: %s", number,
				   fault.text);
	if (!*name || !ina_is_displayable(name) ||
	    json_object_get(reader->index, name))
		return reader_fail(&reader->base,
				   "job %u needs a printable name of its own",
				   number);
	if (!json_object_size(hosts) || cpus < 0 || memory_mib < 0 ||
	    cpus > AMOUNT_MAX || memory_mib > AMOUNT_MAX)
		return reader_fail(
			&reader->base,
			"the job %s needs \"hosts\": {\"NAME\": GPUS}, and no amount below 0 or above 1e12",
			name);
	json_object_foreach(hosts, host, count) {
		double gpus = json_number_value(count);
		int err;

		if (gpus < 1 || gpus > CLUSTER_GPUS_MAX || gpus != (u32)gpus)
			return reader_fail(
				&reader->base,
				"the job %s needs a whole number of GPUs on %s, from 1 to %d",
				name, host, CLUSTER_GPUS_MAX);
		err = add_part(reader, name, host,
			       (struct running_part){ 0, gpus, gpus * cpus,
						      gpus * memory_mib });
		if (err)
			return err;
	}
	find_job(reader, name)->pinned = pinned;
	return 0;
}

static int read_native(struct job_reader *reader, const json_t *document)
{
	struct cluster_reader *base = &reader->base;
	json_t *jobs = json_object_get(document, "jobs");
	int err = plan_check_version(base->path, document, 1, base->error);

	if (!err && !json_is_array(jobs))
		err = reader_fail(
			base,
			"it has no list of \"jobs\" that run; see --jobs");
	for (u32 i = 0; !err && i < json_array_size(jobs); i++)
		err = read_native_job(reader, json_array_get(jobs, i), i + 1);
	return err;
}

/* A pod that shares a GPU is not listed, so its host is never freed. */
static int read_pod(struct job_reader *reader, const json_t *object)
{
	struct kube_pod pod;
	int err = kube_read_pod(&reader->base, object, &pod);

	if (!err && pod.gpu_count && !pod.milli && !pod.ended &&
	    cluster_find(reader->cluster, pod.node ?: "") != CLUSTER_NONE &&
	    !json_object_get(reader->index, pod.name)) {
		err = add_part(reader, pod.name, pod.node,
			       (struct running_part){ 0, pod.gpu_count,
						      pod.cpus,
						      pod.memory_mib });
		if (!err)
			find_job(reader, pod.name)->pinned = !pod.restarts;
	}
	kube_pod_free(&pod);
	return err;
}

static int read_json(struct job_reader *reader, const char *text)
{
	json_t *document =
		plan_parse_json(reader->base.path, text, reader->base.error);
	json_t *pods = kube_objects(document, "Pod");
	int err = document ? 0 : -EINVAL;

	if (!err && !json_array_size(pods))
		err = kube_is_document(document) ?
			      reader_fail(&reader->base,
					  "it has no pods; see --jobs") :
			      read_native(reader, document);
	for (size_t i = 0; !err && i < json_array_size(pods); i++)
		err = read_pod(reader, json_array_get(pods, i));
	json_decref(pods);
	json_decref(document);
	return err;
}

/* @pairs are Nodes, CPU_IDs, Mem and GRES. */
static int read_allocation(struct job_reader *reader, const char *name,
			   const struct slurm_pair *pairs)
{
	struct running_part part = { .cpus = slurm_count_ids(pairs[1].value) };
	struct cluster_reader *base = &reader->base;
	struct hostlist hosts = {};
	int err;

	err = reader_number(base, "Mem", pairs[2].value, AMOUNT_MAX,
			    &part.memory_mib);
	err = err ?: slurm_count_gpus(base, pairs[3].value, &part.gpus);
	err = err ?: reader_expand(base, pairs[0].value, &hosts);
	for (u32 i = 0; !err && part.gpus && i < hosts.count; i++)
		err = add_part(reader, name, hosts.names[i], part);
	hostlist_free(&hosts);
	return err;
}

static bool is_allocation(const struct slurm_record *record, u32 at)
{
	static const char *const keys[] = { "Nodes", "CPU_IDs", "Mem", "GRES" };

	for (u32 i = 0; i < 4; i++)
		if (at + i >= record->count ||
		    strcmp(record->pairs[at + i].key, keys[i]) != 0)
			return false;
	return true;
}

/* The components of a heterogeneous job move as one. */
static int read_record(struct job_reader *reader,
		       const struct slurm_record *record)
{
	const char *state = slurm_get(record, "JobState");
	const char *name = slurm_get(record, "HetJobId") ?:
				   slurm_get(record, "JobId");
	bool detailed = false;
	int err = 0;

	if (!record->count)
		return 0;
	if (!state || !name || !*name || name[strspn(name, "0123456789")])
		return reader_fail(&reader->base,
				   "a job lacks its number or its JobState");
	if (strcmp(state, "RUNNING") != 0)
		return 0;
	for (u32 i = 0; !err && i < record->count; i++) {
		if (!is_allocation(record, i))
			continue;
		err = read_allocation(reader, name, &record->pairs[i]);
		detailed = true;
	}
	if (!detailed)
		return reader_fail(
			&reader->base,
			"the job %s does not say what it holds on each node; run scontrol -d show job",
			name);
	return err;
}

static int read_scontrol(struct job_reader *reader, struct ina_lines *lines)
{
	/* Each node of a large job may have a line of its own. */
	struct slurm_record record = { .unbounded = true };
	char *line;
	int err = 0;

	while (!err && (line = ina_lines_next(lines))) {
		if (!strncmp(line, "JobId=", 6)) {
			err = read_record(reader, &record);
			record.count = 0;
		} else if (!record.count && *line &&
			   strcmp(line, "No jobs in the system") != 0) {
			reader->base.line = lines->line;
			err = reader_fail(
				&reader->base,
				"this is neither ina's JSON nor the output of scontrol -d show job");
		} else if (!record.count) {
			continue;
		}
		if (!record.count)
			reader->base.line = lines->line;
		slurm_split(&record, line, true);
	}
	err = err ?: read_record(reader, &record);
	free(record.pairs);
	return err;
}

int running_read(const struct cluster *cluster,
		 const struct cluster_source *source,
		 struct running_jobs *running, char error[PLAN_ERROR_BYTES])
{
	struct job_reader reader = {
		.base = { .path = source->path, .error = error },
		.cluster = cluster,
		.running = running,
		.index = json_object(),
		.taken = must_alloc(cluster->hosts, sizeof(u32)),
	};
	struct ina_lines lines = {};
	int err = 0;

	*running = (struct running_jobs){};
	if (source->text)
		lines.text = lines.rest = plan_strdup(source->text);
	else
		err = plan_open(&lines, source->path, error);
	if (!err && !source->text && !*lines.rest)
		err = reader_fail(&reader.base, "the file is empty");
	if (!err && plan_is_json(lines.rest))
		err = read_json(&reader, lines.rest);
	else if (!err)
		err = read_scontrol(&reader, &lines);
	ina_lines_close(&lines);
	json_decref(reader.index);
	free(reader.taken);
	return err;
}

void running_free(struct running_jobs *running)
{
	for (u32 i = 0; i < running->count; i++) {
		free(running->jobs[i].name);
		free(running->jobs[i].parts);
	}
	free(running->jobs);
}
