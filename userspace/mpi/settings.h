/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The shim's variables, and the ranks' agreement on them. */
#ifndef INA_MPI_SETTINGS_H
#define INA_MPI_SETTINGS_H

#include "shim.h"

/*
 * Gives the settings that hold for all ranks of @mpi. It is a collective of
 * @mpi, unless MPI_COMM_WORLD has already agreed.
 */
int shim_agree_on_settings(MPI_Comm mpi, struct shim_settings *all);
/*
 * Agrees once for all communicators, in MPI_Init(). A program that uses
 * sessions, or whose profiler calls PMPI_Init(), never gets here.
 */
int shim_agree_for_the_world(void);
bool shim_world_has_agreed(void);

#endif /* INA_MPI_SETTINGS_H */
