/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A placement as arguments of sbatch, srun or salloc. */
#ifndef INA_PLAN_SBATCH_H
#define INA_PLAN_SBATCH_H

#include "place.h"

struct sbatch_advice {
	char **arguments;
	u32 count;
	u32 components; /* more than one make a heterogeneous job */
	u32 *task_ranks; /* the rank for each SLURM_PROCID */
	const char *odd_name; /* of a host that Slurm would not read as one */
};

void sbatch_advise(const struct cluster *cluster, const struct place_job *job,
		   const struct placement *placement,
		   struct sbatch_advice *advice);
/* Appends @argument, and takes it over. */
void sbatch_add(struct sbatch_advice *advice, char *argument);
/* @program and the arguments, quoted for a shell. The caller frees it. */
char *sbatch_command(const char *program, const struct sbatch_advice *advice);
void sbatch_free(struct sbatch_advice *advice);

#endif /* INA_PLAN_SBATCH_H */
