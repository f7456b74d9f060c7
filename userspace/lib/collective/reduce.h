/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Allreduce, reduce and reduce-scatter, except float sums in fixed point. */
#ifndef INA_LIB_COLLECTIVE_REDUCE_H
#define INA_LIB_COLLECTIVE_REDUCE_H

#include "pipeline.h"

/* Posts all messages of @call. Returns 0 or the transport's error. */
int ina_post_reduction(struct ina_pipeline *p, struct ina_call *call);

#endif /* INA_LIB_COLLECTIVE_REDUCE_H */
