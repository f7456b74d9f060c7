/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How many lanes a job has without INA_LANES: one for each INA_LANE_MBPS of the
 * slowest host's link, as far as every host has idle CPUs for them.
 *
 * Ranks first say how many their machines could use at best. Only if that is
 * several on all do the flow's ranks look at its interfaces and at idle time.
 */
#ifndef INA_LIB_LANE_COUNT_H
#define INA_LIB_LANE_COUNT_H

#include "env.h"
#include "exchange.h"
#include "roster.h"
#include "util/capacity.h"

struct ina_lane_count {
	u32 lanes; /* a power of two */
	bool settled; /* or else @lanes is only a bound */
	char why[INA_REASON_BYTES];
};

/* What a rank of the flow has for lanes. */
struct ina_lane_offer {
	u32 mbps; /* of the flow's interface; 0: unknown */
	u32 cpus; /* of @allowed, that are idle and within its quota */
	u32 ranks; /* of its host, which need a CPU each */
	u32 rank; /* in the job */
	struct ina_place place;
	struct ina_addr addr;
	cpu_set_t allowed;
};

/* Ranks of one machine divide the interfaces and the CPUs that they share. */
void ina_lanes_choose(const struct ina_lane_offer *offers, u32 count,
		      struct ina_lane_count *chosen);

/* Sets the lanes on this rank's @card. */
void ina_lanes_write_card(const struct ina_env *env, struct ina_card *card);
/* The most lanes that @cards allow. -EINVAL if their INA_LANES differ. */
int ina_lanes_read_cards(const struct ina_card *cards, u32 size,
			 struct ina_lane_count *most,
			 char error[INA_ERROR_BYTES]);
/* Lowers @count to what the ranks of ex->flow have. This one leads @ranks. */
int ina_lanes_agree(const struct ina_env *env, struct ina_exchange *ex,
		    u32 ranks, struct ina_lane_count *count);

#endif /* INA_LIB_LANE_COUNT_H */
