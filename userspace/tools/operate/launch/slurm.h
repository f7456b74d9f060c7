/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Asking this machine's Slurm, through scontrol and srun. */
#ifndef INA_TOOLS_OPERATE_LAUNCH_SLURM_H
#define INA_TOOLS_OPERATE_LAUNCH_SLURM_H

#include <plan/base.h>

/**
 * slurm_show() - run scontrol show
 * @what: "nodes", "topology", "partitions" or "job"
 * @error: gets the reason for a failure
 *
 * Return: the output, to be freed, or NULL.
 */
char *slurm_show(char *what, char error[PLAN_ERROR_BYTES]);

/**
 * slurm_choose_mpi() - choose the value for srun's --mpi
 *
 * Return: "pmix" if Slurm has that plugin and no default of its own, else NULL.
 */
const char *slurm_choose_mpi(void);

#endif /* INA_TOOLS_OPERATE_LAUNCH_SLURM_H */
