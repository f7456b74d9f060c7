/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Opening a job's further lanes (lib/transport/lanes.h). */
#ifndef INA_LIB_BOOTSTRAP_LANE_SETUP_H
#define INA_LIB_BOOTSTRAP_LANE_SETUP_H

#include "lane_count.h"

/*
 * Opens more flows like *@flow, which was made from @config, and replaces it by
 * an owner of them all. Unless @count is final, the flow's ranks first agree on
 * it. @ranks is the number on this host. After an error *@flow is as it was.
 */
int ina_lanes_open(const struct ina_env *env,
		   const struct ina_owner_config *config,
		   struct ina_lane_count count, u32 ranks,
		   struct ina_owner **flow, char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_BOOTSTRAP_LANE_SETUP_H */
