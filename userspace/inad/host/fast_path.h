/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's shared memory, and its entries in the XDP maps. */
#ifndef INA_INAD_HOST_FAST_PATH_H
#define INA_INAD_HOST_FAST_PATH_H

#include "flow.h"

void fast_path_start(void);
int fast_path_grant(struct flow *flow);
void fast_path_adopt(struct flow *flow, int memory);
void fast_path_update(struct flow *flow);
void fast_path_release(struct flow *flow);

#endif /* INA_INAD_HOST_FAST_PATH_H */
