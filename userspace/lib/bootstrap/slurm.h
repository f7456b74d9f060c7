/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rank 0's host, by Slurm's variables. */
#ifndef INA_LIB_SLURM_H
#define INA_LIB_SLURM_H

#include "util/net/resolve.h"

/*
 * Sets @variable to the name of the list that tells. If this returns false, that
 * list is malformed, or @variable is NULL: there is none.
 */
bool ina_slurm_root(char host[INA_HOSTNAME_BYTES], const char **variable);

#endif /* INA_LIB_SLURM_H */
