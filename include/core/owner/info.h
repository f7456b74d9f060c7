/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's state and statistics, for struct ina_info. */
#ifndef INA_CORE_OWNER_INFO_H
#define INA_CORE_OWNER_INFO_H

#include <core/transfer/fast_path.h>

/*
 * Fills in what @flow knows. Safe without its lock, and on a flow that an
 * application can write.
 */
void ina_flow_info(const struct ina_flow *flow, struct ina_info *info);

#endif /* INA_CORE_OWNER_INFO_H */
