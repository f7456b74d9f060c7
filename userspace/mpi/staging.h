/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Copies of buffers that libina cannot use as they are. */
#ifndef INA_MPI_STAGING_H
#define INA_MPI_STAGING_H

#include "shim.h"

/* Points call->ina at the program's buffers, or at a copy. */
int shim_stage(struct shim_call *call);
/* Frees the copy, and first delivers its result unless @err is set. */
int shim_unstage(struct shim_call *call, int err);

#endif /* INA_MPI_STAGING_H */
