/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The load on a flow's endpoints, for struct ina_spread_info. */
#ifndef INA_CORE_OWNER_SPREAD_INFO_H
#define INA_CORE_OWNER_SPREAD_INFO_H

#include "agree.h"

/**
 * ina_host_spread_info() - report the share, expected load and measured limit of
 *     each endpoint
 * @host: the owner's state of the flow
 * @info: gets them; zeros if the flow has not started
 *
 * All ranks report what rank 0 has measured.
 */
void ina_host_spread_info(struct ina_host *host, struct ina_spread_info *info);

#endif /* INA_CORE_OWNER_SPREAD_INFO_H */
