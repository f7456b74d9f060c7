/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * When a sender queries a result that is missing.
 *
 * A result that later ones have overtaken is most often waiting for another rank,
 * which has been sent a NACK. So the sender allows time for that rank's resend, and
 * a loss costs extra packets only from the rank that had it. As in RACK (RFC 8985),
 * that time grows when a duplicate shows that it was too short.
 *
 * Nothing overtakes the last fragments, so they get a tail loss probe.
 */
#ifndef INA_CORE_TRANSFER_OVERDUE_H
#define INA_CORE_TRANSFER_OVERDUE_H

#include "repair.h"

/*
 * The way whose results count as overtaking @fragment. Normally that is its own,
 * since an endpoint may have a queue of its own. For an endpoint that has not
 * worked since it was marked down, it is the direct way.
 */
INA_INLINE const struct ina_endpoint *
ina_overtaking_way(struct ina_flow *flow, const struct ina_fragment *fragment)
{
	const struct ina_endpoint *way = ina_endpoint(flow, fragment->way);

	return way->retrying ? ina_endpoint(flow, 0) : way;
}

/* Whether a fragment later than @seq has had its result by ina_overtaking_way(). */
INA_INLINE bool ina_sent_before_acked(struct ina_flow *flow, u32 seq)
{
	u32 acked = ina_overtaking_way(flow, ina_fragment(flow, seq))->acked;

	return acked - seq - 1 < flow->next - seq;
}

/**
 * ina_repair_tick() - queue queries and resends for the fragments that are overdue
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 *
 * Ranks send in order, so all fragments beyond the latest result may be waiting for
 * one straggler. Only the first of them is queried.
 *
 * Return: when to call it again, or INA_NEVER.
 */
u64 ina_repair_tick(struct ina_flow *flow, u64 now);

#endif /* INA_CORE_TRANSFER_OVERDUE_H */
