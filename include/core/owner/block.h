/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Blocks: runs of fragments with one reducer and one route, which an owner sends
 * with one call. A large block saves CPU time, but keeps one reducer's link busy
 * while others idle. So rank 0 measures the job's rate, makes a block what the
 * job moves in a millisecond, and announces that as it does new shares.
 */
#ifndef INA_CORE_OWNER_BLOCK_H
#define INA_CORE_OWNER_BLOCK_H

#include <core/transfer/reducer.h>
#include "route_table.h"
#include "shares.h"
#include "state.h"

/*
 * For rank 0 of a busy flow: updates whether most fragments go direct, as
 * endpoints fail and return.
 */
void ina_block_review(struct ina_host *host, u64 now);

/* For rank 0 of a busy flow: samples the job's rate, and sizes the blocks to it. */
void ina_block_tick(struct ina_host *host, u64 now);

/* Records that the new fragment @out was sent, and how many of its block remain. */
INA_INLINE void ina_block_begin(struct ina_host *host,
				const struct ina_out *out)
{
	const struct ina_posted *message =
		ina_message_of(&host->memory->flow, out->hdr.seq);
	u32 index = out->hdr.seq - message->first;

	host->block = *out;
	host->block_left =
		ina_min(message->block - index % ina_divisor(message->block),
			message->end - out->hdr.seq) -
		1;
}

/*
 * Advances host->block to the next fragment of its block, and returns true, if
 * that may be sent now. It skips the choice of reducer and route, which stay the
 * same as long as no packet has been received.
 */
INA_INLINE bool ina_block_step(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_out *out = &host->block;
	u32 seq = flow->next;

	if (host->tick_due || seq != out->hdr.seq + 1 ||
	    !ina_sender_room(flow) ||
	    (out->rank == flow->rank && ina_reducer_has_all(flow, seq)) ||
	    !ina_sender_admit(flow, out))
		return false;
	out->hdr.seq = seq;
	out->at += flow->params.payload;
	if (!--host->block_left && out->len)
		ina_ring_at(flow, seq, &out->len);
	ina_sender_commit_new(flow, out, now);
	flow->count.sent++;
	return true;
}

/**
 * ina_block_unfinished() - whether the next datagram may continue the current
 *     block
 * @host: the owner's state of the flow
 *
 * Return: true if stopping now would split a GSO batch.
 */
INA_INLINE bool ina_block_unfinished(const struct ina_host *host)
{
	return host->block_left;
}

/*
 * A block of this many fragments is a GSO batch of its own. Smaller ones share
 * one.
 */
#define INA_BLOCK_ALONE 16

/**
 * ina_block_ends_with() - whether the driver should send its GSO batch now
 * @host: the owner's state of the flow
 * @hdr: of the datagram that ina_host_output() has just written
 *
 * Return: true if that ends a block of at least INA_BLOCK_ALONE fragments.
 */
INA_INLINE bool ina_block_ends_with(struct ina_host *host,
				    const struct ina_hdr *hdr)
{
	return !host->block_left && hdr->type == INA_PKT_CONTRIBUTION &&
	       !(hdr->flags & INA_F_REPEAT) &&
	       ina_message_of(&host->memory->flow, hdr->seq)->block >=
		       INA_BLOCK_ALONE;
}

/* Whether the next block is to wait until the window has room for all of it. */
INA_INLINE bool ina_block_waits(struct ina_flow *flow)
{
	const struct ina_posted *message = ina_message_of(flow, flow->next);
	u32 block = ina_min(message->block, message->end - flow->next);

	return ina_sender_room(flow) < block && flow->on_link >= block &&
	       (flow->next - message->first) % ina_divisor(message->block) == 0;
}

#endif /* INA_CORE_OWNER_BLOCK_H */
