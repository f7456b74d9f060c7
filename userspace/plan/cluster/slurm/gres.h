/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's lists of generic resources (GRES), and of numbers. */
#ifndef INA_PLAN_CLUSTER_SLURM_GRES_H
#define INA_PLAN_CLUSTER_SLURM_GRES_H

#include <plan/cluster/reader.h>

/**
 * slurm_count_ids() - count the numbers in a list
 * @ids: such as "0-3,8"
 *
 * Return: how many there are.
 */
double slurm_count_ids(const char *ids);

/* Gives @host the GPUs of a list such as "gpu:a100:4(S:0-1),shard:16". */
int slurm_read_gres(struct cluster_reader *reader, const char *gres,
		    struct cluster_node *host);

/**
 * slurm_count_gpus() - count the GPUs in a GRES list
 * @reader: the cluster being read, and the position for errors
 * @gres: such as "gpu:a100:4(S:0-1)"
 * @gpus: gets the count
 *
 * Return: 0 or -EINVAL.
 */
int slurm_count_gpus(struct cluster_reader *reader, const char *gres,
		     u32 *gpus);

/* These mark as in use the GPUs of @host that its GresUsed, or its AllocTRES, shows. */
int slurm_take_gres(struct cluster_reader *reader, const char *gres_used,
		    struct cluster_node *host);

void slurm_take_tres(const char *tres, struct cluster_node *host);

#endif /* INA_PLAN_CLUSTER_SLURM_GRES_H */
