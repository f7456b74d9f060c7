/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of core/transfer/transfer.h, and the payload copies that they ask
 * for. Each is a global function, so that the verifier checks it once and by
 * itself. The caller holds the flow's lock.
 */
#ifndef INA_BPF_FLOW_H
#define INA_BPF_FLOW_H

#include <core/transfer/transfer.h>
#include "work.h"

/* The most calls of ina_transfer_advance() for one frame. */
#define LOCAL_STEPS_MAX 64

INA_INLINE struct buffer *buffer_at(struct ina_memory *memory, u64 at)
{
	ina_opaque(at);
	if (at > sizeof(*memory) - sizeof(struct buffer))
		return NULL;
	return (void *)memory + at;
}

__noinline int flow_take(struct ina_flow *flow, struct work *work)
{
	if (flow && work)
		ina_transfer_take(flow, &work->visit.hdr, work->visit.len,
				  work->visit.now, &work->move);
	return 0;
}

INA_INLINE void flow_store(struct xdp_md *ctx, const struct work *work,
			   struct buffer *to)
{
	if (work->move.zeros)
		buffer_copy(&work->zeros, work->move.len, to);
	else
		buffer_from_frame(ctx, payload_offset(work->frame.v4),
				  work->visit.len, to);
}

__noinline int flow_move(struct xdp_md *ctx, struct ina_memory *memory,
			 const struct work *work)
{
	struct buffer *at, *own;

	if (!memory || !work)
		return 0;
	at = buffer_at(memory, work->move.at);
	if (work->move.op == INA_MOVE_STORE)
		flow_store(ctx, work, at);
	else if (work->move.op == INA_MOVE_MERGE)
		buffer_merge(work->move.zeros ? &work->zeros : &work->payload,
			     work->move.len, at, work->move.desc);
	if (work->move.keep_at)
		flow_store(ctx, work, buffer_at(memory, work->move.keep_at));
	own = buffer_at(memory, work->move.own_at);
	if (work->move.own & INA_OWN_COPY)
		buffer_copy(own, work->move.own_len, at);
	if (work->move.own & INA_OWN_MERGE)
		buffer_merge(own, work->move.own_len, at, work->move.desc);
	if (work->move.own & INA_OWN_WRITE)
		buffer_copy(at, work->move.own_len, own);
	return 0;
}

__noinline int flow_advance(struct ina_flow *flow, struct work *work)
{
	return flow && work &&
	       ina_transfer_advance(flow, work->visit.now, &work->move);
}

__noinline int flow_needs_owner(struct ina_flow *flow, u64 now)
{
	return flow && ina_transfer_needs_owner(flow, now);
}

__noinline int flow_wake(struct ina_flow *flow, u64 now)
{
	return flow && ina_transfer_wake(flow, now);
}

__noinline int flow_peek(struct ina_flow *flow, struct work *work)
{
	return flow && work &&
	       ina_transfer_peek(flow, &work->out, work->visit.now);
}

__noinline int flow_commit(struct ina_flow *flow, const struct work *work)
{
	if (flow && work)
		ina_transfer_commit(flow, &work->out, true, work->visit.now);
	return 0;
}

/*
 * Takes the packet, and does the work that follows from it. Returns false if that
 * needs more than LOCAL_STEPS_MAX steps, which leaves the rest to the owner.
 */
__noinline int flow_receive(struct xdp_md *ctx, struct ina_memory *memory,
			    struct work *work)
{
	if (!memory || !work)
		return false;
	flow_take(&memory->flow, work);
	for (int step = 0; step < LOCAL_STEPS_MAX; step++) {
		if (work->move.op | work->move.own)
			flow_move(ctx, memory, work);
		if (!flow_advance(&memory->flow, work))
			return true;
	}
	flow_move(ctx, memory, work);
	return false;
}

#endif /* INA_BPF_FLOW_H */
