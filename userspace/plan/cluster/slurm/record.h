/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Slurm's files and scontrol's output. conf.c, scontrol.c and topology_yaml.c
 * each split one format into records of Key=value pairs (this header). They
 * pass each record to node.c, topology.c or partitions.c, which add it to the
 * cluster. gres.c parses the lists of GPUs.
 *
 * May use: plan/cluster/reader, plan/cluster/pools, plan/file.
 */
#ifndef INA_PLAN_CLUSTER_SLURM_RECORD_H
#define INA_PLAN_CLUSTER_SLURM_RECORD_H

#include <plan/cluster/reader.h>

#define SLURM_BLANKS " \t"
#define SLURM_PAIRS_MAX 256

struct slurm_pair {
	const char *key, *value;
};

struct slurm_record {
	struct slurm_pair *pairs;
	u32 count;
	bool unbounded; /* it may have more than SLURM_PAIRS_MAX */
};

/**
 * slurm_split() - add the pairs of a line to a record
 * @record: then points into @line
 * @line: is changed in place
 * @live: it comes from scontrol, which never quotes and may repeat a key
 *
 * Return: the first word that is not a pair, or NULL.
 */
const char *slurm_split(struct slurm_record *record, char *line, bool live);

/**
 * slurm_get() - look up a key
 * @record: the record
 * @key: in any case
 *
 * Return: its first value, or NULL if it is missing or "(null)".
 */
const char *slurm_get(const struct slurm_record *record, const char *key);

/* Whether its first key is @kind. */
bool slurm_is_kind(const struct slurm_record *record, const char *kind);
bool slurm_is_switch(const struct slurm_record *record);

/*
 * Adds the size of @record, once for each of @nodes, to the reader's total.
 * Fails past a limit, which bounds the time that reading can take.
 */
int slurm_count_bytes(struct cluster_reader *reader,
		      const struct slurm_record *record, u32 nodes);

#endif /* INA_PLAN_CLUSTER_SLURM_RECORD_H */
