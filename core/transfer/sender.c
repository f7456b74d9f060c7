// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posting a message, which only an owner does. */

#include <core/transfer/sender.h>

/*
 * The priority of a message that has none: least attained service first. It falls
 * by a step each time the bytes that the job has posted double, since the job that
 * has sent least is likely to end soonest. Ranks post the same messages, so they
 * agree on it.
 */
static u32 ina_default_priority(u64 attained)
{
	u32 priority = INA_PRIORITY_FRESH;

	for (u64 mib = attained >> 20; mib && priority > 4; mib /= 2)
		priority -= 4;
	return priority;
}

/*
 * Prepares the pacer for @fragments new fragments. Pacing starts when more than one
 * burst is first in flight. Where many ranks send direct to one, an overflow takes
 * long to repair, so such a flow probes for its rate from below.
 */
static void ina_sender_start(struct ina_flow *flow, u32 fragments, u64 now)
{
	bool probe = flow->params.blocks.direct &&
		     ina_reducing_ranks(flow) > INA_INCAST_HARMLESS;
	u32 first = ina_first_burst(&flow->tune);

	if (flow->pacer.mode == INA_PACE_NOT_YET &&
	    !ina_windows_are_baseline(&flow->windows) &&
	    flow->posted - flow->una + fragments > first) {
		ina_pacer_begin(&flow->pacer, flow->params.payload,
				probe ? 0 : first);
		flow->windows.went_direct = flow->params.blocks.direct;
	}
	if (flow->una == flow->posted && fragments > 1)
		ina_flow_stagger(flow, now);
}

int ina_sender_post(struct ina_flow *flow, const struct ina_message *message,
		    u64 following, u64 now)
{
	struct ina_posted *posted =
		ina_wrap(flow->message, flow->messages_posted);
	u32 payload = ina_divisor(flow->params.payload), fragments;
	u32 parts = ina_divisor(ina_message_parts(flow, message));
	u32 part_bytes = message->bytes / parts;
	int err;

	if (ina_message_error_in_flow(flow, message, &err))
		return err;
	fragments = ina_max((part_bytes + payload - 1) / payload * parts, 1);
	/* Leave room in message_of[] for the last window of finished fragments. */
	if (flow->messages_posted - flow->messages_taken >= INA_MESSAGES_MAX ||
	    (u64)(flow->posted - flow->una) + fragments >
		    INA_POSTED_MAX - INA_WINDOW_MAX)
		return -EAGAIN;
	ina_sender_start(flow, fragments, now);
	if (flow->una == flow->posted) {
		flow->busy += flow->progress_at - flow->busy_since;
		flow->busy_since = now;
		flow->progress_at = now;
		flow->windows.round_at = now;
		flow->acked = flow->una - 1;
		flow->pacer.was_idle = true;
	}
	*posted = (struct ina_posted){
		.tag = message->tag,
		.desc = ina_message_desc(message),
		.offset = message->offset,
		.first = flow->posted,
		.end = flow->posted + fragments,
		.following = (u32)ina_min(following, INA_RING_MAX) / payload,
		.part_bytes = part_bytes,
		.parts = parts,
		.root = message->root,
		.priority = message->priority ?:
				    ina_default_priority(flow->attained),
	};
	ina_message_cut(flow, posted);
	flow->attained += message->bytes;
	while (fragments--)
		*ina_wrap(flow->message_of, flow->posted++) =
			flow->messages_posted;
	flow->messages_posted++;
	return 0;
}
