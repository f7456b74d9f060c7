/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The connectivity check, which finds the broken host or path of a stalled job.
 *
 * A rank near its deadline asks all ranks to check their paths to all others,
 * first with small pings and then with full-size ones. An answer has the size of
 * its ping, so both ends of a path get the same result, whichever direction is
 * broken. A reducer also learns from the pings whose oldest fragment does not
 * get through.
 *
 * Halfway through the check, each rank's pings begin to carry its finding. A rank
 * whose paths are all broken is at fault. One broken path makes both its ends
 * suspects, until a second broken path shares an end with it.
 */
#ifndef INA_CORE_OWNER_CONNECTIVITY_H
#define INA_CORE_OWNER_CONNECTIVITY_H

#include "phase.h"
#include <core/transfer/reducer.h>

/* How long a check runs, in nanoseconds. */
u64 ina_connectivity_span(const struct ina_flow *flow);

/* Keeps this rank's check running for another span, or begins one. */
void ina_connectivity_join(struct ina_flow *flow, u64 now);

/* Updates the check from any ping that an open flow receives. */
void ina_connectivity_take_ping(struct ina_flow *flow,
				const struct ina_hdr *ping, u32 len, u64 now);

/* Writes the report of an open flow's @ping. */
void ina_connectivity_describe(struct ina_flow *flow, struct ina_hdr *ping);

/* Repeats the pings of this rank's check. Returns when to call again. */
u64 ina_connectivity_tick(struct ina_flow *flow, u64 now);

/*
 * Refines @fault, which names the ranks that have not answered. If that is all
 * of them, this rank is cut off. If it is one that another rank can reach, the
 * path to it is broken.
 */
void ina_diagnose_silence(const struct ina_flow *flow, struct ina_fault *fault);

/*
 * Refines @fault, which names the ranks whose data is missing. If they have
 * closed, they got all their results, so the path to them is at fault. If another
 * rank is the @reducer and lacks the data of just one, the path between those two is.
 */
void ina_diagnose_stall(const struct ina_flow *flow, struct ina_fault *fault,
			u8 reducer);

/* Sets @fault's cause and ranks, if any rank has found a broken path. */
bool ina_diagnose_paths(const struct ina_flow *flow, struct ina_fault *fault);

#endif /* INA_CORE_OWNER_CONNECTIVITY_H */
