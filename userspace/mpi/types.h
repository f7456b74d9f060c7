/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* MPI's types and operations as libina's. */
#ifndef INA_MPI_TYPES_H
#define INA_MPI_TYPES_H

#include "shim.h"

/* Fills in all of @call that does not depend on the communicator. */
enum shim_choice shim_translate(struct shim_call *call);

#endif /* INA_MPI_TYPES_H */
