// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What Slurm says of a node: its GPUs, CPUs, memory and state. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include <plan/cluster/pools.h>
#include <util/macros.h>

#include "gres.h"
#include "node.h"
#include "partitions.h"
#include "record.h"

#define AMOUNT_MAX 1e12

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

/* The CPUs that Slurm reserves for the system: CPUSpecList, or else @kept of @cores. */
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
		     struct cluster_node *node, bool *gpus_unknown)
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
		*gpus_unknown = true;
	}
	pools_sum(node);
	return err;
}

static bool is_too_large(double amount)
{
	return isfinite(amount) && amount > AMOUNT_MAX;
}

static int read_node(struct cluster_reader *reader,
		     const struct slurm_record *record, const char *name,
		     const char *address, bool *gpus_unknown)
{
	struct cluster_node *node;
	bool guessed = false;
	u32 index;
	int err;

	if (!gpus_unknown &&
	    cluster_find(reader->cluster, name) != CLUSTER_NONE)
		return reader_fail(reader, "the node %s is defined twice",
				   name);
	err = reader_node(reader, name, false, &index);
	if (err)
		return err;
	node = &reader->cluster->nodes[index];
	node->drained = takes_no_job(slurm_get(record, "State") ?: "");
	if (gpus_unknown)
		slurm_join_partitions(reader->cluster, name,
				      slurm_get(record, "Partitions"));
	if (address && strcmp(address, name) != 0)
		err = reader_set_text(reader, "NodeAddr", &node->address,
				      address);
	err = err ?: read_cpus(reader, record, node);
	err = err ?: read_memory(reader, record, node);
	err = err ?: read_gpus(reader, record, node, &guessed);
	if (gpus_unknown)
		gpus_unknown[index] = guessed;
	if (!err &&
	    (is_too_large(node->cpus) || is_too_large(node->memory_mib)))
		return reader_fail(
			reader, "%s has more than %.0f CPUs or MiB of memory",
			name, AMOUNT_MAX);
	return err;
}

int slurm_read_nodes(struct cluster_reader *reader,
		     const struct slurm_record *record, bool *gpus_unknown)
{
	const char *at = slurm_get(record, "NodeAddr") ?:
				 slurm_get(record, "NodeHostname");
	struct hostlist names, addresses = {};
	int err = reader_expand(reader, record->pairs->value, &names);

	err = err ?: reader_expand(reader, at, &addresses);
	err = err ?: slurm_count_bytes(reader, record, names.count);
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
				gpus_unknown);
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
