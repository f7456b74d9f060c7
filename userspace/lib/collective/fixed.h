/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Float sums and means in block fixed point, for INA_FLOATS=fixed. */
#ifndef INA_LIB_COLLECTIVE_FIXED_H
#define INA_LIB_COLLECTIVE_FIXED_H

#include "pipeline.h"

/* Posts all messages of @call. Returns 0 or the transport's error. */
int ina_post_fixed(struct ina_pipeline *p, struct ina_call *call);

#endif /* INA_LIB_COLLECTIVE_FIXED_H */
