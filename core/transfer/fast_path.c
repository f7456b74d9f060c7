// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The fast path's state, as its owner starts and reports it. */

#include <core/transfer/fast_path.h>

void ina_fast_start(struct ina_flow *flow)
{
	flow->fast.state = INA_FAST_UNPROVEN;
	flow->fast.from = flow->una;
	flow->fast.peer = flow->rank;
}

u32 ina_fast_largest(const struct ina_flow *flow)
{
	if (flow->fast.state != INA_FAST_UNPROVEN &&
	    flow->fast.state != INA_FAST_PROVEN)
		return 0;
	return flow->fast.largest ?: ~0U;
}

u64 ina_fast_awaited_until(const struct ina_flow *flow)
{
	if (flow->fast.state != INA_FAST_UNPROVEN ||
	    !ina_ranks_empty(&flow->control.gone))
		return 0;
	return flow->control.all_answered_at + INA_FAST_GRACE;
}

u32 ina_fast_flags(const struct ina_flow *flow)
{
	if (flow->fast.state != INA_FAST_DROPPED)
		return flow->fast.state ? INA_INFO_FAST_PATH : 0;
	return flow->fast.unseen ? INA_INFO_XDP_UNSEEN : INA_INFO_XDP_LOST;
}

const char *ina_fast_why_dropped(u32 flags)
{
	if (flags & INA_INFO_XDP_UNSEEN)
		return "the flow's frames do not reach XDP; ina doctor says why";
	if (flags & INA_INFO_XDP_LOST)
		return "the frames that XDP sends do not arrive; ina doctor says why";
	return NULL;
}
