// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/watch.h>

#define INA_STALL_GAP (250 * INA_MS)
#define INA_WATCH_GAP (1000 * INA_MS)
#define INA_WATCH_TRIES_MIN 16

u64 ina_watch_stall(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 gap = ina_min(INA_STALL_GAP, flow->tune.timeout_ms * INA_MS / 4);
	u64 at = ina_max(control->report_at, flow->progress_at + gap);

	if (!flow->rank)
		return INA_NEVER;
	if (now < at)
		return at;
	ina_ranks_add(&control->pings_due, 0);
	control->report_at = now + gap;
	return control->report_at;
}

void ina_watch_describe(struct ina_flow *flow, struct ina_hdr *ping)
{
	const struct ina_posted *message = ina_message_of(flow, flow->una);

	if (!ina_flow_busy(flow))
		return;
	ping->ranks.word[0] = message->tag;
	ping->desc = message->desc;
	ping->reducer = message->root;
}

bool ina_watch_sender(struct ina_flow *flow, const struct ina_ranks *watched,
		      u64 now)
{
	struct ina_control *control = &flow->control;
	u64 timeout = flow->tune.timeout_ms * INA_MS;
	u64 gap = ina_min(INA_WATCH_GAP, timeout / INA_WATCH_TRIES_MIN);

	if (now < control->report_at)
		return true;
	ina_ranks_join(&control->pings_due, watched);
	control->report_at = now + gap;
	return control->unanswered++ * gap < timeout;
}

void ina_watch_take_ping(struct ina_flow *flow, const struct ina_hdr *ping,
			 u64 now)
{
	if (ina_is_dedicated(flow, flow->rank)) {
		if (ping->flags & INA_F_REPEAT)
			flow->control.unanswered = 0;
		ina_reducer_follow(flow, ping->seq);
		for (u32 i = 0; i < ina_flow_entries(flow); i++)
			ina_entry_forget(flow, i);
	} else if (ina_flow_busy(flow) && ping->seq == flow->una &&
		   ping->seq != (u32)ping->tag) {
		ina_ranks_agree(
			flow, flow->una, flow->rank,
			ina_identity_of(ina_message_of(flow, flow->una)),
			ping->rank,
			ina_identity(ping->ranks.word[0], ping->desc,
				     ping->reducer),
			now);
	}
}
