/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Nonblocking collectives. */
#ifndef INA_MPI_REQUEST_H
#define INA_MPI_REQUEST_H

#include "shim.h"

/* Begins @call. The caller passes any error to the handler. */
int shim_start(const struct shim_call *call);
/* Completes the requests that libina has ended, and returns how many. */
int shim_poll_requests(void);
/* Whether this MPI can be made to poll for the end of a request. */
bool shim_can_start(void);

#endif /* INA_MPI_REQUEST_H */
