/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Forming and leaving a communicator's ina job. */
#ifndef INA_MPI_JOIN_H
#define INA_MPI_JOIN_H

#include "shim.h"

/*
 * A collective of @comm. Sets comm->ina, or comm->choice if ina is not to be
 * used, or fails. @name is the MPI call, for the message.
 */
int shim_join(struct shim_comm *comm, const char *name);
void shim_leave(struct shim_comm *comm);

#endif /* INA_MPI_JOIN_H */
