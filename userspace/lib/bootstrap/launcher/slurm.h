/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rank 0's host, by Slurm's variables. */
#ifndef INA_LIB_BOOTSTRAP_LAUNCHER_SLURM_H
#define INA_LIB_BOOTSTRAP_LAUNCHER_SLURM_H

#include "util/net/resolve.h"

/**
 * ina_slurm_root() - find rank 0's host in Slurm's variables
 * @host: gets its name
 * @variable: gets the name of the variable that was read, or NULL if none is set
 *
 * Return: false if there is no such variable, or its list is malformed.
 */
bool ina_slurm_root(char host[INA_HOSTNAME_BYTES], const char **variable);

#endif /* INA_LIB_BOOTSTRAP_LAUNCHER_SLURM_H */
