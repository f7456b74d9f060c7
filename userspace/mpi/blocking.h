/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Blocking collectives. */
#ifndef INA_MPI_BLOCKING_H
#define INA_MPI_BLOCKING_H

#include "shim.h"

/* Runs @call to its end. The caller passes any error to the handler. */
int shim_run(struct shim_call *call);

#endif /* INA_MPI_BLOCKING_H */
