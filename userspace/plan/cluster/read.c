// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From sources of any format, and the command line's extras, to one cluster. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <plan/file.h>

#include "kubernetes/kubernetes.h"
#include "kubernetes/nodes.h"
#include "native/read.h"
#include "node_table.h"
#include "slurm/conf.h"
#include "slurm/scontrol.h"
#include "slurm/topology.h"
#include "slurm/topology_yaml.h"

/* Sources are read in this order of formats, and later ones override earlier ones. */
enum format {
	SLURM_FILE,
	SLURM_YAML,
	NODE_TABLE,
	SLURM_LIVE,
	KUBERNETES,
	NATIVE
};

static enum format format_of(const char *text)
{
	if (plan_is_json(text) || text[strspn(text, " \t\r\n")] == '[')
		return slurm_is_yaml(text) ? SLURM_YAML : NATIVE;
	if (node_table_begins(text))
		return NODE_TABLE;
	if (slurm_is_live(text))
		return SLURM_LIVE;
	return slurm_is_yaml(text) ? SLURM_YAML : SLURM_FILE;
}

struct input {
	const char *path;
	struct ina_lines lines;
	enum format format;
	json_t *document;
};

static int open_input(struct input *input, const struct cluster_source *source,
		      char error[PLAN_ERROR_BYTES])
{
	input->path = source->path;
	if (source->text)
		input->lines.rest = input->lines.text =
			plan_strdup(source->text);
	else if (plan_open(&input->lines, source->path, error))
		return -EINVAL;
	input->format = format_of(input->lines.rest);
	if (input->format != NATIVE)
		return 0;
	input->document =
		plan_parse_json(input->path, input->lines.rest, error);
	if (kube_is_document(input->document))
		input->format = KUBERNETES;
	return input->document ? 0 : -EINVAL;
}

static int read_format(struct cluster_reader *reader, struct input *inputs,
		       u32 count, enum format format)
{
	int err = 0;

	for (struct input *in = inputs; !err && in < inputs + count; in++) {
		if (in->format != format)
			continue;
		reader->path = in->path;
		reader->line = 0;
		if (format == NATIVE)
			err = native_read(reader, in->document);
		else if (format == NODE_TABLE)
			err = node_table_read(reader, &in->lines);
		else if (format == SLURM_YAML)
			err = slurm_read_yaml(reader, in->lines.rest);
		else if (format == SLURM_LIVE)
			err = slurm_read_live(reader, &in->lines);
		else
			err = slurm_read_conf(reader, &in->lines);
	}
	return err;
}

/* Reads the nodes of all files first, since a pod may name a node of another file. */
static int read_kubernetes(struct cluster_reader *reader, struct input *inputs,
			   u32 count)
{
	size_t found[2] = {};
	int err = 0;

	reader->line = 0;
	reader->pods = json_object();
	reader->shared_gpus = json_object();
	for (u32 i = 0; !err && i < 2 * count; i++) {
		const struct input *in = &inputs[i % count];
		bool pods = i >= count;
		json_t *objects;

		if (in->format != KUBERNETES)
			continue;
		objects = kube_objects(in->document, pods ? "Pod" : "Node");
		reader->path = in->path;
		err = pods ? kube_take_pods(reader, objects) :
			     kube_read_nodes(reader, objects);
		found[pods] += json_array_size(objects);
		json_decref(objects);
	}
	json_decref(reader->shared_gpus);
	json_decref(reader->pods);
	if (found[0] && !found[1])
		cluster_assume(
			reader->cluster,
			"no pods are given, so all is free; kubectl get nodes,pods -A -o json has both");
	if (!err && found[1] && !found[0])
		return reader_fail(
			reader,
			"there are pods but no nodes; kubectl get nodes,pods -A -o json has both");
	return err;
}

static int assume_one_switch(struct cluster_reader *reader)
{
	struct cluster *cluster = reader->cluster;
	u32 hosts = cluster->node_count, top, link;
	int err;

	if (cluster->link_count || cluster->hosts < cluster->node_count)
		return 0;
	err = reader_node(reader, "(network)", true, &top);
	for (u32 i = 0; !err && i < hosts; i++)
		err = reader_add_link(reader, i, top, &link);
	if (err)
		return err;
	cluster->nodes[top].assumed = true;
	cluster_assume(cluster,
		       "no network is given, so one switch joins all hosts");
	return 0;
}

static int set_aggregate(struct cluster_reader *reader, const char *setting)
{
	char *names = plan_strdup(setting), *rate = strrchr(names, '=');
	struct hostlist list = {};
	double gbps = 0;
	int err;

	if (rate) {
		*rate++ = '\0';
		err = reader_number(reader, "the rate", rate, 1e9, &gbps);
	} else {
		err = reader_fail(reader, "'%s' is not LIST=GBPS", setting);
	}
	if (!err && !gbps)
		err = reader_fail(reader, "%s has a rate of zero", names);
	err = err ?: reader_expand(reader, names, &list);
	for (u32 i = 0; !err && i < list.count; i++) {
		u32 node = cluster_find(reader->cluster, list.names[i]);

		if (node == CLUSTER_NONE)
			err = reader_fail(
				reader, "the cluster has no switch or host %s",
				list.names[i]);
		else
			reader->cluster->nodes[node].aggregate_gbps = gbps;
	}
	hostlist_free(&list);
	free(names);
	return err;
}

static void fill_gpus(struct cluster *cluster, u32 gpus)
{
	for (u32 i = 0; i < cluster->hosts; i++) {
		if (!cluster->nodes[i].gpus)
			continue;
		cluster_assume(
			cluster,
			"the files name GPUs, so --gpus-per-host is not used");
		return;
	}
	for (u32 i = 0; i < cluster->hosts; i++)
		cluster->nodes[i].gpus = cluster->nodes[i].free_gpus = gpus;
}

static void fill_rates(struct cluster *cluster,
		       const struct cluster_extras *extras)
{
	u32 unlimited = 0;

	for (u32 i = 0; i < cluster->link_count; i++) {
		struct cluster_link *link = &cluster->links[i];
		bool uplink = ina_min(link->ends[0], link->ends[1]) >=
			      cluster->hosts;
		double gbps = uplink ? extras->uplink_gbps : extras->host_gbps;

		if (isinf(link->gbps) && gbps)
			link->gbps = gbps;
		unlimited += !!isinf(link->gbps);
	}
	if (unlimited)
		cluster_assume(
			cluster,
			"%u of %u links have no rate, and so no limit; --host-gbps and --uplink-gbps give one",
			unlimited, cluster->link_count);
}

static int check_backgrounds(struct cluster_reader *reader)
{
	const struct cluster *cluster = reader->cluster;

	for (u32 i = 0; i < cluster->link_count; i++) {
		const struct cluster_link *link = &cluster->links[i];
		double load = fmax(link->background_gbps[0],
				   link->background_gbps[1]);

		if (load > link->gbps)
			return reader_fail(
				reader,
				"the link between %s and %s has a background of %g Gbit/s, above its rate of %g",
				cluster->nodes[link->ends[0]].name,
				cluster->nodes[link->ends[1]].name, load,
				link->gbps);
	}
	return 0;
}

static void note_islands(struct cluster_reader *reader)
{
	struct cluster *cluster = reader->cluster;
	bool *alone = must_alloc(cluster->node_count, sizeof(*alone));
	bool *linked = must_alloc(cluster->islands, sizeof(*linked));
	u32 parts = 0;

	for (u32 i = 0; i < cluster->hosts; i++) {
		const struct cluster_node *host = &cluster->nodes[i];

		alone[i] = !host->link_count;
		parts += !alone[i] && !linked[host->island];
		linked[host->island] = true;
	}
	reader_assume_for_nodes(
		reader, "these hosts have no link, and are cut off", alone);
	if (parts > 1)
		cluster_assume(
			cluster,
			"no switch joins the network's %u parts, so a job must stay within one",
			parts);
	free(linked);
	free(alone);
}

static int complete(struct cluster_reader *reader,
		    const struct cluster_extras *extras)
{
	struct cluster *cluster = reader->cluster;
	int err;

	if (!cluster->hosts)
		return reader_fail(
			reader,
			"it names no host; give ina's JSON, slurm.conf, a topology.conf or topology.yaml that lists nodes, or the nodes as scontrol or kubectl prints them");
	err = assume_one_switch(reader);
	if (err)
		return err;
	cluster_finish(cluster);
	if (extras->gpus)
		fill_gpus(cluster, extras->gpus);
	fill_rates(cluster, extras);
	note_islands(reader);
	err = check_backgrounds(reader);
	reader->path = "--aggregate";
	for (u32 i = 0; !err && i < extras->aggregate_count; i++)
		err = set_aggregate(reader, extras->aggregate[i]);
	return err;
}

struct cluster *cluster_read(const struct cluster_source *sources, u32 count,
			     const struct cluster_extras *extras,
			     char error[PLAN_ERROR_BYTES])
{
	struct cluster_reader reader = { cluster_new(), .error = error };
	struct input *inputs = must_alloc(count, sizeof(*inputs));
	int err = 0;

	for (u32 i = 0; !err && i < count; i++)
		err = open_input(&inputs[i], &sources[i], error);
	if (!err && count == 1 && !sources->text && !*inputs->lines.rest)
		err = plan_explain(error, -EINVAL,
				   "%s: the file is empty, and names no host",
				   sources->path);
	for (enum format format = 0; !err && format < KUBERNETES; format++)
		err = read_format(&reader, inputs, count, format);
	err = err ?: read_kubernetes(&reader, inputs, count);
	err = err ?: slurm_connect(&reader);
	err = err ?: read_format(&reader, inputs, count, NATIVE);
	reader.path = count == 1 ? sources->path : "the cluster";
	reader.line = 0;
	err = err ?: complete(&reader, extras ?: &(struct cluster_extras){});

	for (u32 i = 0; i < count; i++) {
		json_decref(inputs[i].document);
		ina_lines_close(&inputs[i].lines);
	}
	free(inputs);
	slurm_free_switches(&reader);
	if (!err)
		return reader.cluster;
	cluster_free(reader.cluster);
	return NULL;
}
