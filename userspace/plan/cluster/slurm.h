/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's files and scontrol's output, as records of Key=value. */
#ifndef INA_PLAN_SLURM_H
#define INA_PLAN_SLURM_H

#include "reader.h"

struct slurm_pair {
	const char *key, *value;
};

struct slurm_record {
	struct slurm_pair *pairs;
	u32 count;
};

/*
 * Adds the pairs of @line, which it cuts up. Returns its first word that is no
 * pair, or NULL. @live is for scontrol, whose values are never quoted.
 */
const char *slurm_split(struct slurm_record *record, char *line, bool live);
/* The first value of @key in any case; NULL if it has none. */
const char *slurm_get(const struct slurm_record *record, const char *key);

/* The GPUs of a list such as "gpu:a100:4(S:0-1),mps:100". @type may be NULL. */
int slurm_count_gpus(struct cluster_reader *reader, const char *gres, u32 *gpus,
		     char **type);

/* @unsure is set for live nodes that do not say which GPUs are in use. */
int slurm_read_nodes(struct cluster_reader *reader,
		     const struct slurm_record *record, bool *unsure);
int slurm_read_down(struct cluster_reader *reader,
		    const struct slurm_record *record);
int slurm_keep_switch(struct cluster_reader *reader,
		      const struct slurm_record *record);

#endif /* INA_PLAN_SLURM_H */
