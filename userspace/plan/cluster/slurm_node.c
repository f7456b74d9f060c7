// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What Slurm says of a node: its GPUs, CPUs, memory and state. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include <util/macros.h>

#include "partition.h"
#include "pools.h"
#include "slurm.h"

#define AMOUNT_MAX 1e12
/* Host lists and defaults have one line read many times. This bounds the time. */
#define NODE_MIB_MAX 512
#define PAIR_BYTES 32

/* Leaves @number if the record has neither key. */
static int get_number(struct cluster_reader *reader,
		      const struct slurm_record *record, const char *key,
		      const char *alias, double *number)
{
	const char *text = slurm_get(record, key);
	bool kilo;
	char *digits;
	int err;

	if (!text && alias)
		text = slurm_get(record, alias);
	if (!text || !strcmp(text, "N/A"))
		return 0;
	kilo = strlen(text) > 1 && strchr("kK", text[strlen(text) - 1]);
	digits = must_format("%.*s", (int)strlen(text) - kilo, text);
	err = reader_number(reader, key, digits, AMOUNT_MAX, number);
	*number *= kilo ? 1024 : 1;
	free(digits);
	return err;
}

/* Those that Slurm keeps from jobs: a list of them, or @kept of @cores. */
static double cpus_kept(const struct slurm_record *record, double cpus,
			double kept, double cores)
{
	const char *list = slurm_get(record, "CPUSpecList");
	double count = kept * (cores ? floor(cpus / cores) : 1);

	if (list && *list)
		count = slurm_count_ids(list);
	return count < cpus ? count : 0;
}

static int read_cpus(struct cluster_reader *reader,
		     const struct slurm_record *record,
		     struct cluster_node *node)
{
	double boards = 1, sockets = 0, cores = 0, threads = 0, used = 0;
	double kept = 0;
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
	err = err ?: get_number(reader, record, "CPUTot", NULL, &node->cpus);
	err = err ?: get_number(reader, record, "CoreSpecCount", NULL, &kept);
	node->cpus -= cpus_kept(record, node->cpus, kept, sockets * cores);
	err = err ?: get_number(reader, record, "CPUEfctv", NULL, &node->cpus);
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

/* @state is flags joined by "+". Slurm wakes a node that is POWERED_DOWN. */
static bool takes_no_job(const char *state)
{
	static const char *const starts[] = {
		"DRAIN",  "DRNG",   "DOWN",    "FAIL",
		"FUTURE", "MAINT",  "ERROR",   "RESERV",
		"INVAL",  "REBOOT", "BLOCKED", "NOT_RESPONDING",
	};

	if (strchr(state, '*'))
		return true;
	for (const char *flag = state; flag; flag = strchr(flag, '+')) {
		flag += *flag == '+';
		for (u32 i = 0; i < ARRAY_SIZE(starts); i++)
			if (!strncasecmp(flag, starts[i], strlen(starts[i])))
				return true;
	}
	return false;
}

static bool has_gpus(const char *tres)
{
	return tres && strstr(tres, "gres/gpu=");
}

/* AllocTRES has GPUs only where accounting tracks them, as CfgTRES shows. */
static int read_gpus(struct cluster_reader *reader,
		     const struct slurm_record *record,
		     struct cluster_node *node, bool *unsure)
{
	const char *allocated = slurm_get(record, "AllocTRES");
	const char *detail = slurm_get(record, "GresUsed");
	int err =
		slurm_read_gres(reader, slurm_get(record, "Gres") ?: "", node);

	if (!err && detail) {
		err = slurm_take_gres(reader, detail, node);
	} else if (has_gpus(allocated)) {
		slurm_take_tres(allocated, node);
	} else if (node->gpus && node->free_cpus < node->cpus &&
		   !has_gpus(slurm_get(record, "CfgTRES"))) {
		for (u32 i = 0; i < node->pool_count; i++)
			node->pools[i].free = 0;
		*unsure = true;
	}
	pools_sum(node);
	return err;
}

static bool is_absurd(double amount)
{
	return isfinite(amount) && amount > AMOUNT_MAX;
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
	if (unsure)
		partition_enter(reader->cluster, name,
				slurm_get(record, "Partitions"));
	if (address && strcmp(address, name) != 0)
		err = reader_set_text(reader, "NodeAddr", &node->address,
				      address);
	err = err ?: read_cpus(reader, record, node);
	err = err ?: read_memory(reader, record, node);
	err = err ?: read_gpus(reader, record, node, &guessed);
	if (unsure)
		unsure[index] = guessed;
	if (!err && (is_absurd(node->cpus) || is_absurd(node->memory_mib)))
		return reader_fail(
			reader, "%s has more than %.0f CPUs or MiB of memory",
			name, AMOUNT_MAX);
	return err;
}

int slurm_charge(struct cluster_reader *reader,
		 const struct slurm_record *record, u32 nodes)
{
	for (u32 i = 1; i < record->count; i++) {
		const struct slurm_pair *pair = &record->pairs[i];
		/* Such a list has a name for each node, and is read once. */
		bool list = !strcasecmp(pair->key, "NodeAddr") ||
			    !strcasecmp(pair->key, "NodeHostname");

		reader->node_bytes +=
			(list ? 1 : nodes) *
			(PAIR_BYTES + strlen(pair->key) + strlen(pair->value));
	}
	if (reader->node_bytes <= (u64)NODE_MIB_MAX << 20)
		return 0;
	return reader_fail(
		reader,
		"written out for each node, the settings pass the limit of %d MiB",
		NODE_MIB_MAX);
}

int slurm_read_nodes(struct cluster_reader *reader,
		     const struct slurm_record *record, bool *unsure)
{
	const char *at = slurm_get(record, "NodeAddr") ?:
				 slurm_get(record, "NodeHostname");
	struct hostlist names, addresses = {};
	int err = reader_expand(reader, record->pairs->value, &names);

	err = err ?: reader_expand(reader, at, &addresses);
	err = err ?: slurm_charge(reader, record, names.count);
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

int slurm_read_down(struct cluster_reader *reader, const char *nodes,
		    const char *state)
{
	struct hostlist names;
	bool drained = takes_no_job(state);
	int err = reader_expand(reader, nodes, &names);

	for (u32 i = 0; !err && i < names.count; i++) {
		u32 node = cluster_find(reader->cluster, names.names[i]);

		if (node == CLUSTER_NONE)
			err = reader_fail(reader,
					  "DownNodes has %s, an unknown node",
					  names.names[i]);
		else
			reader->cluster->nodes[node].drained = drained;
	}
	hostlist_free(&names);
	return err;
}
