/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pings of an open flow that detect faults which no data packet would reveal. */
#ifndef INA_CORE_OWNER_WATCH_H
#define INA_CORE_OWNER_WATCH_H

#include <core/transfer/reducer.h>

/*
 * Makes a stalled rank ping rank 0 with its oldest message's descriptor. Ranks
 * that disagree on a message's kind or root may each wait as its reducer, and
 * would send each other nothing. Returns when to call again.
 */
u64 ina_watch_stall(struct ina_flow *flow, u64 now);

/* Writes the descriptor of the oldest unfinished message into @ping. */
void ina_watch_describe(struct ina_flow *flow, struct ina_hdr *ping);

/*
 * A dedicated reducer may get no fragment for any length of time, so it pings
 * a sender. False once that has not answered for the time-out.
 */
bool ina_watch_sender(struct ina_flow *flow, const struct ina_ranks *watched,
		      u64 now);

/*
 * Handles a sender's ping. A dedicated reducer follows its progress, and any
 * other rank checks that both have the same oldest message.
 */
void ina_watch_take_ping(struct ina_flow *flow, const struct ina_hdr *ping,
			 u64 now);

#endif /* INA_CORE_OWNER_WATCH_H */
