// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What Slurm says of a node: its GPUs, CPUs, memory and state. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "slurm.h"

#define AMOUNT_MAX 1e12

static void add_type(char **types, const char *type)
{
	char *known = plan_format("+%s+", *types ?: "");
	char *wanted = plan_format("+%s+", type);

	if (!strstr(known, wanted)) {
		free(*types);
		*types = plan_format("%s%s", known[2] ? known + 1 : "", type);
	}
	free(wanted);
	free(known);
}

/* What follows "gpu": [:type][:no_consume][:count] */
static int read_gpu(struct cluster_reader *reader, char *fields, double *gpus,
		    char **types)
{
	const char *type = NULL;
	double count = 1;
	int err = 0;

	while (fields) {
		const char *field = strsep(&fields, ":");

		/* A type may begin with a digit, as 1g.5gb and 2080ti do. */
		if (!fields && (type || !field[strspn(field, "0123456789-")]) &&
		    strcmp(field, "no_consume") != 0)
			err = reader_number(reader, "the GPU count in Gres",
					    field, CLUSTER_GPUS_MAX, &count);
		else if (strcmp(field, "no_consume") != 0)
			type = field;
	}
	*gpus += count;
	if (types && type && *type && count)
		add_type(types, type);
	return err;
}

/* Takes out "(S:0-1)" and "(IDX:0,2)", whose commas part nothing. */
static void cut_parentheses(char *text)
{
	char *to = text;
	int depth = 0;

	for (char *c = text; *c; c++) {
		depth += *c == '(';
		if (!depth)
			*to++ = *c;
		depth -= depth && *c == ')';
	}
	*to = '\0';
}

int slurm_count_gpus(struct cluster_reader *reader, const char *gres, u32 *gpus,
		     char **type)
{
	char *copy = plan_strdup(gres), *rest = copy, *types = NULL;
	double count = 0;
	int err = 0;

	cut_parentheses(copy);
	while (!err && rest && count <= CLUSTER_GPUS_MAX) {
		char *item = strsep(&rest, ",");

		if (!strcasecmp(strsep(&item, ":"), "gpu"))
			err = read_gpu(reader, item, &count, &types);
	}
	if (!err && count > CLUSTER_GPUS_MAX)
		err = reader_fail(reader, "a node has more than %d GPUs",
				  CLUSTER_GPUS_MAX);
	*gpus = count;
	if (!err && type)
		err = reader_set_text(reader, "the GPU type", type, types);
	free(types);
	free(copy);
	return err;
}

/* Leaves @number if the record has neither key. */
static int get_number(struct cluster_reader *reader,
		      const struct slurm_record *record, const char *key,
		      const char *alias, double *number)
{
	const char *text = slurm_get(record, key);

	if (!text && alias)
		text = slurm_get(record, alias);
	if (!text || !strcmp(text, "N/A"))
		return 0;
	return reader_number(reader, key, text, AMOUNT_MAX, number);
}

static int read_cpus(struct cluster_reader *reader,
		     const struct slurm_record *record,
		     struct cluster_node *node)
{
	double boards = 1, sockets = 0, cores = 0, threads = 0, used = 0;
	int err;

	err = get_number(reader, record, "Boards", NULL, &boards) ?:
		      get_number(reader, record, "SocketsPerBoard", NULL,
				 &sockets);
	sockets *= boards;
	err = err ?: get_number(reader, record, "Sockets", NULL, &sockets);
	err = err ?: get_number(reader, record, "CoresPerSocket", NULL, &cores);
	err = err   ?:
		      get_number(reader, record, "ThreadsPerCore", NULL,
				 &threads);
	if (sockets || cores || threads)
		node->cpus =
			fmax(sockets, 1) * fmax(cores, 1) * fmax(threads, 1);
	err = err ?: get_number(reader, record, "CPUs", "Procs", &node->cpus);
	err = err   ?:
		      get_number(reader, record, "CPUEfctv", "CPUTot",
				 &node->cpus);
	err = err ?: get_number(reader, record, "CPUAlloc", NULL, &used);
	node->free_cpus = fmax(node->cpus - used, 0);
	return err;
}

static int read_memory(struct cluster_reader *reader,
		       const struct slurm_record *record,
		       struct cluster_node *node)
{
	double used = 0, kept = 0;
	int err = get_number(reader, record, "RealMemory", NULL,
			     &node->memory_mib);

	err = err ?: get_number(reader, record, "AllocMem", NULL, &used);
	err = err ?: get_number(reader, record, "MemSpecLimit", NULL, &kept);
	node->free_memory_mib = fmax(node->memory_mib - used - kept, 0);
	return err;
}

static bool takes_no_job(const char *state)
{
	static const char *const words[] = {
		"DRAIN",  "DRNG",  "DOWN",   "FAIL", "FUTURE",	       "MAINT",
		"RESERV", "INVAL", "REBOOT", "*",    "NOT_RESPONDING",
	};
	const char *asleep = strcasestr(state, "POWER");
	char *awake = plan_strdup(state);
	bool found = false;

	/* Slurm wakes a node that is POWERED_DOWN. */
	if (asleep)
		memset(awake + (asleep - state), '+', strcspn(asleep, "+"));
	for (u32 i = 0; i < sizeof(words) / sizeof(*words); i++)
		found |= !!strcasestr(awake, words[i]);
	free(awake);
	return found;
}

static const char *gpus_in_tres(const char *tres)
{
	const char *found = tres ? strstr(tres, "gres/gpu=") : NULL;

	return found ? found + strlen("gres/gpu=") : NULL;
}

/* AllocTRES has GPUs only where accounting tracks them, as CfgTRES shows. */
static int read_gpus(struct cluster_reader *reader,
		     const struct slurm_record *record,
		     struct cluster_node *node, bool *unsure)
{
	const char *allocated = gpus_in_tres(slurm_get(record, "AllocTRES"));
	const char *detail = slurm_get(record, "GresUsed");
	u32 used = 0;
	int err = slurm_count_gpus(reader, slurm_get(record, "Gres") ?: "",
				   &node->gpus, &node->gpu_type);

	if (!err && detail) {
		err = slurm_count_gpus(reader, detail, &used, NULL);
	} else if (allocated) {
		used = ina_min(strtoul(allocated, NULL, 10), node->gpus);
	} else if (node->gpus && node->free_cpus < node->cpus &&
		   !gpus_in_tres(slurm_get(record, "CfgTRES"))) {
		used = node->gpus;
		*unsure = true;
	}
	node->free_gpus = node->gpus - ina_min(used, node->gpus);
	return err;
}

static int read_node(struct cluster_reader *reader,
		     const struct slurm_record *record, const char *name,
		     const char *address, bool *unsure)
{
	struct cluster_node *node;
	bool guessed = false;
	u32 index;
	int err;

	if (!unsure && cluster_find(reader->cluster, name) != CLUSTER_NONE)
		return reader_fail(reader, "the node %s is defined twice",
				   name);
	err = reader_node(reader, name, false, &index);
	if (err)
		return err;
	node = &reader->cluster->nodes[index];
	node->drained = takes_no_job(slurm_get(record, "State") ?: "");
	if (address && strcmp(address, name) != 0)
		err = reader_set_text(reader, "NodeAddr", &node->address,
				      address);
	err = err ?: read_cpus(reader, record, node);
	err = err ?: read_memory(reader, record, node);
	err = err ?: read_gpus(reader, record, node, &guessed);
	if (unsure)
		unsure[index] = guessed;
	return err;
}

int slurm_read_nodes(struct cluster_reader *reader,
		     const struct slurm_record *record, bool *unsure)
{
	const char *at = slurm_get(record, "NodeAddr") ?:
				 slurm_get(record, "NodeHostname");
	struct hostlist names, addresses = {};
	int err = reader_expand(reader, record->pairs->value, &names);

	err = err ?: reader_expand(reader, at, &addresses);
	if (!err && !names.count)
		err = reader_fail(reader, "NodeName is empty");
	if (!err && addresses.count > 1 && addresses.count < names.count)
		err = reader_fail(reader, "%u nodes have only %u addresses",
				  names.count, addresses.count);
	for (u32 i = 0; !err && i < names.count; i++)
		err = read_node(reader, record, names.names[i],
				addresses.count ?
					addresses.names[i % addresses.count] :
					NULL,
				unsure);
	hostlist_free(&addresses);
	hostlist_free(&names);
	return err;
}

int slurm_read_down(struct cluster_reader *reader,
		    const struct slurm_record *record)
{
	struct hostlist names;
	int err = reader_expand(reader, record->pairs->value, &names);

	for (u32 i = 0; !err && i < names.count; i++) {
		u32 node = cluster_find(reader->cluster, names.names[i]);

		if (node == CLUSTER_NONE)
			err = reader_fail(reader,
					  "DownNodes has %s, an unknown node",
					  names.names[i]);
		else
			reader->cluster->nodes[node].drained = takes_no_job(
				slurm_get(record, "State") ?: "DOWN");
	}
	hostlist_free(&names);
	return err;
}
