/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's files and scontrol's output, as records of Key=value. */
#ifndef INA_PLAN_SLURM_H
#define INA_PLAN_SLURM_H

#include "reader.h"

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

/*
 * Adds the pairs of @line, which it cuts up. Returns its first word that is no
 * pair, or NULL. @live is for scontrol, whose values are never quoted.
 */
const char *slurm_split(struct slurm_record *record, char *line, bool live);
/* The first value of @key in any case; NULL if it has none. */
const char *slurm_get(const struct slurm_record *record, const char *key);
/* Whether its first key is @kind. */
bool slurm_is_kind(const struct slurm_record *record, const char *kind);
bool slurm_is_switch(const struct slurm_record *record);

int slurm_read_conf(struct cluster_reader *reader, struct ina_lines *lines);

/* How many numbers a list such as "0-3,8" has. */
double slurm_count_ids(const char *ids);
/* Gives @host the GPUs of a list such as "gpu:a100:4(S:0-1),shard:16". */
int slurm_read_gres(struct cluster_reader *reader, const char *gres,
		    struct cluster_node *host);
/* How many GPUs such a list has. */
int slurm_count_gpus(struct cluster_reader *reader, const char *gres,
		     u32 *gpus);
/* Each takes from the pools of @host what its GresUsed or AllocTRES shows. */
int slurm_take_gres(struct cluster_reader *reader, const char *gres_used,
		    struct cluster_node *host);
void slurm_take_tres(const char *tres, struct cluster_node *host);

/* Counts @record as read for so many @nodes, up to a limit for all records. */
int slurm_charge(struct cluster_reader *reader,
		 const struct slurm_record *record, u32 nodes);
/* @unsure is set for live nodes that do not say which GPUs are in use. */
int slurm_read_nodes(struct cluster_reader *reader,
		     const struct slurm_record *record, bool *unsure);
int slurm_read_down(struct cluster_reader *reader, const char *nodes,
		    const char *state);
int slurm_keep_switch(struct cluster_reader *reader,
		      const struct slurm_record *record);

#endif /* INA_PLAN_SLURM_H */
