// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/ina_wire.h>
#include <sys/param.h>

#include "daemon_config.h"
#include "key.h"
#include "tools/lab/directory.h"

#define LAB_PORTS "23000-23999"
#define KEY_BYTES 32

static bool merges(const struct lab *lab, const struct node *node)
{
	return lab->config->switch_mode != LAB_SWITCH_NONE && node &&
	       node->merges;
}

/* Whether @node has ranks that need an inad: for XDP, a plan or a switch. */
static bool is_agent(const struct lab *lab, const struct node *node)
{
	const struct lab_config *config = lab->config;

	return node < lab->node + lab_hosts(config) &&
	       (config->fast_path != LAB_FAST_PATH_OFF || config->plan ||
		config->switch_mode != LAB_SWITCH_NONE);
}

bool daemon_needed(const struct lab *lab, const struct node *node)
{
	return is_agent(lab, node) || merges(lab, node);
}

static void write_host(FILE *file, const struct lab *lab,
		       const struct node *host)
{
	unsigned int levels = 0;

	fprintf(file, "[host]\nfast_path = %s\n",
		lab_fast_path_names[lab->config->fast_path]);
	for (const struct node *up = host->parent;
	     merges(lab, up) && levels < INA_GROUP_LEVELS; up = up->parent)
		fprintf(file, "%s = %s\n", levels++ ? "above" : "endpoint",
			up->address);
	for_each_node(node, lab) {
		if (!node->capacity || !merges(lab, node))
			continue;
		fprintf(file, "endpoint = %s", node->address);
		if (lab->config->capacity)
			fprintf(file, " capacity=%.4g",
				node->capacity * lab->config->capacity);
		fputc('\n', file);
	}
}

static void write_interfaces(FILE *file, const struct lab *lab,
			     const struct node *node)
{
	const char *before = "interfaces = ";

	if (node->role == NODE_SWITCH && !lab->config->cluster) {
		fputs("interfaces = " LAB_BRIDGE "\n", file);
		return;
	}
	for_each_edge(edge, lab) {
		if (edge->end[0] != node && edge->end[1] != node)
			continue;
		fprintf(file, "%s%s", before, edge->port[edge->end[1] == node]);
		before = ", ";
	}
	fputc('\n', file);
}

static void write_switch(FILE *file, const struct lab *lab,
			 const struct node *node)
{
	fputs("[switch]\n", file);
	if (lab->config->switch_mode == LAB_SWITCH_XDP)
		write_interfaces(file, lab, node);
	fprintf(file, "mode = %s\n",
		lab_switch_names[lab->config->switch_mode]);
	if (lab->config->slots)
		fprintf(file, "slots = %u\n", lab->config->slots);
	if (node->aggregate_gbps)
		fprintf(file, "aggregate_gbps = %g\n",
			MIN(MAX(node->aggregate_gbps, LAB_RATE_MIN / 1e9),
			    LAB_RATE_MAX / 1e9));
	if (merges(lab, node->parent))
		fprintf(file, "parent = %s\n", node->parent->address);
}

void daemon_write_config(const struct lab *lab, const struct node *node)
{
	FILE *file = directory_create(node->name, "inad.conf", 0644);

	fprintf(file,
		"version = 1\n"
		"key_file = " LAB_DIR "/cluster.key\n"
		"socket = " LAB_DIR "/%s/inad.sock\n"
		"state_dir = " LAB_DIR "/bpf/%s\n"
		"ports = " LAB_PORTS "\n\n",
		node->name, node->name);
	if (is_agent(lab, node))
		write_host(file, lab, node);
	if (merges(lab, node))
		write_switch(file, lab, node);
	directory_close(file);
}

void daemon_write_key(void)
{
	FILE *file = directory_create(".", "cluster.key", 0600);
	char key[2 * KEY_BYTES + 1];

	key_generate(key, sizeof(key));
	fputs(key, file);
	directory_close(file);
}
