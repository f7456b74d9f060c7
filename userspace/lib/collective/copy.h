/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Broadcast and allgather: collectives that move bytes without combining them. */
#ifndef INA_LIB_COLLECTIVE_COPY_H
#define INA_LIB_COLLECTIVE_COPY_H

#include "pipeline.h"

/* Posts all messages of @call. Returns 0 or the transport's error. */
int ina_post_copy(struct ina_pipeline *p, struct ina_call *call);

#endif /* INA_LIB_COLLECTIVE_COPY_H */
