/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A placement as arguments of sbatch, srun or salloc. */
#ifndef INA_PLAN_PLACE_SBATCH_H
#define INA_PLAN_PLACE_SBATCH_H

#include "place.h"

struct sbatch_advice {
	char **arguments;
	u32 count;
	u32 components; /* more than one make a heterogeneous job */
	u32 *task_ranks; /* the rank for each SLURM_PROCID */
	/* NULL, or a host's name that Slurm would misread */
	const char *odd_name;
};

/**
 * sbatch_advise() - turn a placement into Slurm's arguments
 * @cluster: a finished cluster
 * @job: the job
 * @placement: from place()
 * @advice: gets them; free it with sbatch_free()
 */
void sbatch_advise(const struct cluster *cluster, const struct place_job *job,
		   const struct placement *placement,
		   struct sbatch_advice *advice);

/**
 * sbatch_add() - append an argument
 * @advice: from sbatch_advise()
 * @argument: an allocated string, which @advice takes over
 */
void sbatch_add(struct sbatch_advice *advice, char *argument);

/**
 * sbatch_command() - write a command line, quoted for a shell
 * @program: such as "sbatch"
 * @advice: from sbatch_advise()
 *
 * Return: a new string.
 */
char *sbatch_command(const char *program, const struct sbatch_advice *advice);

/**
 * sbatch_free() - free the arguments
 * @advice: from sbatch_advise()
 */
void sbatch_free(struct sbatch_advice *advice);

#endif /* INA_PLAN_PLACE_SBATCH_H */
