/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The shim's state for each communicator. These functions have already passed
 * any error to the communicator's handler.
 */
#ifndef INA_MPI_COMM_H
#define INA_MPI_COMM_H

#include "shim.h"

/* Sets the shim up, after PMPI_Init(). */
int shim_begin(void);
/*
 * Finds or creates the state of @mpi. If there can be none now, leaves *@comm
 * NULL, with the reason in *@choice.
 */
int shim_comm_of(MPI_Comm mpi, bool may_block, struct shim_comm **comm,
		 enum shim_choice *choice);
void shim_comm_put(struct shim_comm *comm);
/* Ends the job of *@mpi, and then has @free_comm free it. */
int shim_comm_free(MPI_Comm *mpi, int (*free_comm)(MPI_Comm *mpi));
/* Lets MPI make progress on the program's own messages. */
void shim_progress(const struct shim_comm *comm);

#endif /* INA_MPI_COMM_H */
