/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How many lanes a job has without INA_LANES: one for each INA_LANE_MBPS of the
 * slowest host's link, as far as every host has idle CPUs for them.
 *
 * Ranks first put an upper bound in their peer info. Only if that is above 1 on
 * all of them do the flow's ranks measure their interfaces and idle time.
 */
#ifndef INA_LIB_BOOTSTRAP_LANE_COUNT_H
#define INA_LIB_BOOTSTRAP_LANE_COUNT_H

#include "settings.h"
#include "exchange.h"
#include "peer_info.h"
#include "util/capacity.h"

struct ina_lane_count {
	u32 lanes; /* a power of two */
	bool final; /* or else @lanes is only a bound */
	char why[INA_REASON_BYTES];
};

/* The link speed and CPUs that a rank of the flow can give to lanes. */
struct ina_lane_offer {
	u32 mbps; /* of the flow's interface; 0: unknown */
	u32 cpus; /* of @allowed, that are idle and within its quota */
	u32 ranks; /* of its host, which need a CPU each */
	u32 rank; /* in the job */
	struct ina_netns_id netns;
	struct ina_addr addr;
	cpu_set_t allowed;
};

/*
 * Picks the lanes that all @offers can support. Ranks of one machine split the
 * interfaces and CPUs that they share.
 */
void ina_lanes_choose(const struct ina_lane_offer *offers, u32 count,
		      struct ina_lane_count *chosen);

/* Fills in the members of this rank's @peer info that concern lanes. */
void ina_lanes_set_limits(const struct ina_env *env,
			  struct ina_peer_info *peer);
/* The most lanes that @peers allow. -EINVAL if their INA_LANES differ. */
int ina_lanes_upper_bound(const struct ina_peer_info *peers, u32 size,
			  struct ina_lane_count *most,
			  char error[INA_ERROR_BYTES]);
/*
 * Lowers @count to what the ranks of ex->flow can support. @ranks is the number
 * on this host.
 */
int ina_lanes_agree(const struct ina_env *env, struct ina_exchange *ex,
		    u32 ranks, struct ina_lane_count *count);

#endif /* INA_LIB_BOOTSTRAP_LANE_COUNT_H */
