/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Simulates the ranks of a stalled job as they find who is lost and agree on a new
 * job, with core/members/. Each rank has a host of its own. All randomness comes
 * from the seed.
 */
#ifndef INA_SIM_SURVIVORS_H
#define INA_SIM_SURVIVORS_H

#include <core/members/liveness.h>

enum sim_failure {
	SIM_KILL, /* the process ends */
	SIM_POWER_OFF, /* its host falls silent too */
	SIM_STOP, /* for @span_ms */
	SIM_CUT, /* its host joins the far side of a partition, for @span_ms */
	SIM_REJECT, /* the same, but what would cross gets port unreachable */
};

struct sim_disruption {
	enum sim_failure failure;
	u8 rank;
	u32 span_ms;
	/* It happens after this many steps of a shrink, counted over all ranks. */
	u32 after_steps;
};

#define SIM_DISRUPTIONS_MAX 16

struct sim_survival {
	u64 seed;
	u32 ranks;
	u32 loss_percent,
		late_percent; /* of datagrams; a late one also repeats */
	struct ina_ranks responders, icmp_filtered;
	u32 timeout_ms, host_timeout_ms;
	u32 slowest_call_ms; /* from a rank's error to its ina_shrink() */
	u32 disruptions;
	struct sim_disruption disruption[SIM_DISRUPTIONS_MAX];
};

struct sim_survivor {
	struct ina_members members;
	struct ina_fault fault;
	bool killed;
	u32 wrong_pieces, datagrams; /* taken; sent */
	u32 failed_ms, ended_ms;
};

/*
 * Runs until all live ranks have ended their shrink, which gives true, or for
 * @span_ms. Fills in one of @out for each rank. Ends the program without memory.
 */
bool sim_survive(const struct sim_survival *scenario, u32 span_ms,
		 struct sim_survivor *out);

#endif /* INA_SIM_SURVIVORS_H */
