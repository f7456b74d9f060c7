/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The start and the end of a flow, which are its owner's alone. Each phase
 * pings the ranks that are pending until they answer or time runs out. It waits
 * to learn:
 *
 *	connecting	that every rank is ready, and gets full-size packets
 *	near a deadline	which host or path is broken (connectivity.h)
 *	closing		that every rank holds all results
 *	failed		that every rank knows the fault
 */
#ifndef INA_CORE_OWNER_PHASE_H
#define INA_CORE_OWNER_PHASE_H

#include <core/transfer/flow.h>

/*
 * The interval between pings: @least, or @per_pair for each pair of ranks if
 * that is more. All ranks ping all others, and many may share a host or an
 * uplink.
 */
u64 ina_control_gap(const struct ina_flow *flow, u64 least, u64 per_pair);

u64 ina_control_gap_max(const struct ina_flow *flow);

/* Makes every rank that has not left pending, and restarts the pings' backoff. */
void ina_control_ping_all(struct ina_flow *flow, u64 now);

/**
 * ina_flow_init() - set up a flow in INA_STATE_CONNECTING
 * @flow: all zeros
 * @params: the agreed parameters
 * @tune: the tunables
 * @rank: this rank
 * @ring_bytes: the size of its ring
 * @now: the time, in nanoseconds
 */
void ina_flow_init(struct ina_flow *flow, const struct ina_params *params,
		   const struct ina_tunables *tune, u8 rank, u32 ring_bytes,
		   u64 now);

/**
 * ina_fault_is_path() - whether a fault names a path, and neither of its ends
 *     alone
 * @fault: any
 *
 * Return: true if it does; the ends are then in its member rank.
 */
bool ina_fault_is_path(const struct ina_fault *fault);

/* Fails the flow now, unless it has ended. */
void ina_flow_fail_with(struct ina_flow *flow, const struct ina_fault *why,
			u64 now);

/* ina_flow_fail_with() for a fault that has only these members. */
void ina_flow_fail(struct ina_flow *flow, u32 cause, u32 value,
		   const struct ina_ranks *ranks, u64 now);

void ina_flow_abort(struct ina_flow *flow, u64 now);

/* Begins to close an idle open flow, and aborts any other that has not ended. */
void ina_flow_close(struct ina_flow *flow, u64 now);

#endif /* INA_CORE_OWNER_PHASE_H */
