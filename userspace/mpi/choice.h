/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whether ina carries a call. */
#ifndef INA_MPI_CHOICE_H
#define INA_MPI_CHOICE_H

#include "shim.h"

/* False if the call is left to MPI. Else run it, unless call->err is set. */
bool shim_choose(struct shim_call *call);

#endif /* INA_MPI_CHOICE_H */
