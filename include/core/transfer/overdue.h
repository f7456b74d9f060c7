/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * When a sender asks for a result that is missing.
 *
 * One that later results have overtaken is most often waiting for another rank,
 * which has been sent a NACK. So it is given time for that rank's resend, and a
 * loss costs packets only of the rank that had it. As in RACK (RFC 8985), that
 * time grows when a duplicate shows that it was too short.
 *
 * Nothing overtakes the last fragments. They are probed after a silence.
 */
#ifndef INA_CORE_OVERDUE_H
#define INA_CORE_OVERDUE_H

#include "repair.h"

/*
 * The way whose results can overtake @fragment: its own, since an endpoint may
 * have a queue of its own. One that is on trial gets no such allowance.
 */
INA_INLINE const struct ina_endpoint *
ina_overtaking_way(struct ina_flow *flow, const struct ina_fragment *fragment)
{
	const struct ina_endpoint *way = ina_endpoint(flow, fragment->way);

	return way->on_trial ? ina_endpoint(flow, 0) : way;
}

/* Whether a later fragment than @seq has had its result by that way. */
INA_INLINE bool ina_sent_before_acked(struct ina_flow *flow, u32 seq)
{
	u32 acked = ina_overtaking_way(flow, ina_fragment(flow, seq))->acked;

	return acked - seq - 1 < flow->next - seq;
}

/*
 * Repairs what is overdue, and returns the time to look again. Ranks send in
 * order, so beyond the latest result all may be waiting for one straggler, and one
 * query stands for them all.
 */
u64 ina_repair_tick(struct ina_flow *flow, u64 now);

#endif /* INA_CORE_OVERDUE_H */
