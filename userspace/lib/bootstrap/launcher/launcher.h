/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job as its launcher describes it: torchrun, mpirun, srun or plain INA_
 * variables.
 *
 * launcher.c finds the rank, the size, rank 0's address and the job's number,
 * with slurm.c for Slurm's lists of hosts. job_key.c derives the job's key,
 * with shell.c for a job that has no number. These functions only read the
 * environment and files, and take no lock.
 *
 * May use: control/rank.
 */
#ifndef INA_LIB_BOOTSTRAP_LAUNCHER_LAUNCHER_H
#define INA_LIB_BOOTSTRAP_LAUNCHER_LAUNCHER_H

#include "lib/bootstrap/settings.h"

/**
 * ina_env_read() - read the job and all settings from the environment
 * @env: the result
 * @error: gets the reason for a failure
 *
 * Context: May sleep to resolve rank 0's name.
 * Return: 0 or a negative errno.
 */
int ina_env_read(struct ina_env *env, char error[INA_ERROR_BYTES]);

/**
 * ina_env_read_rank() - read only this process's rank and the job's size
 * @rank: gets the rank
 * @size: gets the size
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int ina_env_read_rank(u32 *rank, u32 *size, char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_LAUNCHER_LAUNCHER_H */
