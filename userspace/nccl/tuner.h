/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_NCCL_TUNER_H
#define INA_NCCL_TUNER_H

/* coll_supports() for the releases of NCCL that load a tuner. See tuner.c. */
int tuner_supports(int type, int op, int *supported);

#endif /* INA_NCCL_TUNER_H */
