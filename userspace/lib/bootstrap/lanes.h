/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An owner that spreads messages over several flows. Each lane has its own UDP
 * port, lock and windows, so a NIC's RSS gives the lanes to different cores.
 * A message's place in the ring picks its lane, and is the same on all ranks.
 */
#ifndef INA_LIB_LANES_H
#define INA_LIB_LANES_H

#include "lane_count.h"

/*
 * Opens further flows like @flow, which was made from @config, and puts the
 * whole in its place. Unless @count is settled, the flow's ranks first agree on
 * it; this one leads @ranks. After an error @flow is as it was.
 */
int ina_lanes_open(const struct ina_env *env,
		   const struct ina_owner_config *config,
		   struct ina_lane_count count, u32 ranks,
		   struct ina_owner **flow, char error[INA_ERROR_BYTES]);
/* How many lanes this process has open, beyond the first of each job. */
u32 ina_further_lanes(void);

#endif /* INA_LIB_LANES_H */
