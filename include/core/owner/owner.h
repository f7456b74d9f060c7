/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What an owner keeps of a flow, and may ask of it. host.h gives the order. */
#ifndef INA_CORE_OWNER_H
#define INA_CORE_OWNER_H

#include "info.h"
#include "phase.h"
#include "shares.h"
#include <core/owner/spread/agree.h>
#include "stage.h"

INA_INLINE size_t ina_memory_bytes(u32 ring_bytes)
{
	return (size_t)INA_RING_AT + ring_bytes;
}

INA_INLINE struct ina_counters *ina_host_counters(struct ina_host *host)
{
	return host->memory ? &host->memory->flow.count : &host->early;
}

INA_INLINE u32 ina_host_state(const struct ina_host *host)
{
	if (host->memory)
		return host->memory->flow.state;
	return host->hs.fault.cause ? INA_STATE_FAILED : INA_STATE_CONNECTING;
}

/* Meaningful in INA_STATE_FAILED. */
INA_INLINE const struct ina_fault *ina_host_fault(const struct ina_host *host)
{
	return host->memory ? &host->memory->flow.control.fault :
			      &host->hs.fault;
}

INA_INLINE void ina_host_connect(struct ina_host *host,
				 const struct ina_tunables *tune, u64 now)
{
	host->tune = *tune;
	ina_handshake_start(&host->hs, tune->timeout_ms, now);
	host->tick_due = true;
}

/* @memory is all zeros; @ring_bytes is a multiple of INA_RING_ALIGN. */
INA_INLINE void ina_host_start(struct ina_host *host, struct ina_memory *memory,
			       u32 ring_bytes, u64 now)
{
	ina_flow_init(&memory->flow, &host->hs.terms, &host->tune,
		      host->hs.rank, ring_bytes, now);
	memory->flow.count = host->early;
	host->memory = memory;
	host->ring_bytes = ring_bytes;
	ina_spread_relist(host);
	host->tick_due = true;
}

INA_INLINE void ina_host_set_endpoints(struct ina_host *host,
				       const struct ina_addr *endpoint,
				       u32 endpoints,
				       const u8 route[INA_COLUMNS_MAX])
{
	u32 before = host->memory->flow.endpoints, kept = 0;

	for (u32 i = 0; i < endpoints; i++) {
		if (i < before && !memcmp(&host->endpoint[i], &endpoint[i],
					  sizeof(*endpoint)))
			kept |= 1U << i;
		host->endpoint[i] = endpoint[i];
	}
	ina_route_set(&host->memory->flow, endpoints, kept, route);
	host->layout_told &= kept << 1;
	host->layout_owed = 0;
	host->tick_due = true;
}

/*
 * For a started flow, at any time: routes that stay as they are. @route holds a
 * way for each column, or with @by_reducer for each rank as reducer.
 */
INA_INLINE void ina_host_route(struct ina_host *host,
			       const struct ina_addr *endpoint, u32 endpoints,
			       const u8 route[INA_COLUMNS_MAX], bool by_reducer)
{
	ina_host_set_endpoints(host, endpoint, endpoints, route);
	host->memory->flow.by_reducer = by_reducer;
	if (host->agreement.fixed)
		return;
	host->agreement.fixed = true;
	ina_spread_relist(host);
}

/*
 * For a started flow, at any time: endpoints among which the job moves its load,
 * and a first guess at each one's capacity, of at most INA_CAPACITY_IN_PATH.
 */
INA_INLINE void ina_host_spread(struct ina_host *host,
				const struct ina_addr *endpoint,
				const u32 *capacity, u32 endpoints)
{
	struct ina_agreement *agreement = &host->agreement;
	struct ina_flow *flow = &host->memory->flow;

	if (!agreement->fixed && endpoints == flow->endpoints &&
	    !memcmp(endpoint, host->endpoint, endpoints * sizeof(*endpoint)) &&
	    !memcmp(capacity, agreement->stated, endpoints * sizeof(*capacity)))
		return;
	ina_host_set_endpoints(host, endpoint, endpoints, flow->route);
	flow->by_reducer = false;
	agreement->fixed = false;
	for (u32 i = 0; i < endpoints; i++)
		agreement->stated[i] =
			ina_min(capacity[i], INA_CAPACITY_IN_PATH);
	ina_spread_relist(host);
}

/*
 * The groups that this rank's config puts it in. They count only if they are
 * given before the started flow's first output.
 */
INA_INLINE void ina_host_label(struct ina_host *host,
			       const struct ina_labels *labels)
{
	if (!host->told)
		host->labels[(u8)host->hs.rank] = *labels;
}

/*
 * For a started flow, at any time: the groups in which a plan has this rank add
 * floats as their reducer, or NULL for the job's. One that is not valid is none.
 */
INA_INLINE void ina_host_group(struct ina_host *host,
			       const struct ina_layout *layout)
{
	struct ina_flow *flow = &host->memory->flow;
	bool own = layout && ina_layout_valid(layout, ina_host_senders(host));

	if (own == flow->own_groups &&
	    (!own || !memcmp(layout, &host->own_layout, sizeof(*layout))))
		return;
	ina_stage_clear(flow);
	flow->own_groups = own;
	if (own)
		host->own_layout = *layout;
}

/*
 * For a started flow, at any time: a rank for each column. Only rank 0's table
 * counts (see shares.h), and only if it is ina_reducers_valid(). Given before
 * the flow's first output, it holds from the first message.
 */
INA_INLINE void ina_host_share(struct ina_host *host,
			       const u8 reducer[INA_COLUMNS_MAX])
{
	if (!ina_reducers_valid(reducer, host->hs.job.size))
		return;
	ina_shares_want(&host->memory->flow, reducer);
	host->tick_due = true;
}

INA_INLINE void ina_host_tune(struct ina_host *host,
			      const struct ina_tunables *tune)
{
	host->tune = *tune;
	host->tick_due = true;
	if (!host->memory)
		return;
	host->memory->flow.tune = *tune;
	ina_windows_clamp(&host->memory->flow.windows, tune);
}

INA_INLINE void ina_host_set_timeout(struct ina_host *host, u32 ms)
{
	struct ina_tunables tune = host->tune;

	tune.timeout_ms = ms;
	ina_host_tune(host, &tune);
}

/* For a started flow whose socket has room for only so many @fragments. */
INA_INLINE void ina_host_fit(struct ina_host *host, u32 fragments)
{
	struct ina_flow *flow = &host->memory->flow;

	flow->windows.fits = ina_max(fragments, flow->tune.window_min);
	ina_windows_clamp(&flow->windows, &flow->tune);
}

/*
 * In INA_STATE_OPEN. Returns 0, -EAGAIN, or ina_message_misfit()'s errno. With
 * @buffers, which the fast path cannot reach, the message's offset is 0 and its
 * kind has no parts; with NULL it lies in the ring.
 */
INA_INLINE int ina_host_post(struct ina_host *host,
			     const struct ina_message *message,
			     const struct ina_buffers *buffers, u64 now)
{
	struct ina_buffers given = buffers ? *buffers : (struct ina_buffers){};
	struct ina_flow *flow = &host->memory->flow;
	u32 number = flow->messages_posted;
	int err;

	host->tick_due |= !ina_flow_busy(flow);
	err = ina_sender_post(flow, message, given.following, now);
	if (err)
		return err;
	*ina_wrap(host->buffers, number) = given;
	ina_fast_post(flow, buffers);
	/* A rank that sends alone has nothing to add to its own words. */
	if (ina_sending_ranks(flow) == 1 && given.recv != given.send &&
	    message->kind != INA_KIND_BROADCAST && message->bytes)
		memcpy(given.recv, given.send, message->bytes);
	return 0;
}

INA_INLINE void ina_host_abort(struct ina_host *host, u64 now)
{
	host->tick_due = true;
	if (host->memory) {
		ina_flow_abort(&host->memory->flow, now);
	} else if (!host->hs.fault.cause) {
		host->hs.fault.cause = INA_CAUSE_ABORTED;
		ina_ranks_add(&host->hs.fault.ranks, host->hs.rank);
	}
}

/*
 * Aborts an open flow for a reason of the application's, which all ranks then
 * read in their fault. The core looks only at the cause, which stays its own.
 */
INA_INLINE void ina_host_relay(struct ina_host *host,
			       const struct ina_fault *why, u64 now)
{
	struct ina_fault *fault = &host->memory->flow.control.fault;
	bool first = ina_host_state(host) <= INA_STATE_OPEN &&
		     (!fault->cause || fault->cause == INA_CAUSE_CLOSED);

	ina_host_abort(host, now);
	if (!first)
		return;
	*fault = *why;
	fault->relayed = why->cause;
	fault->cause = INA_CAUSE_ABORTED;
}

/* A flow that has ended waits no longer for @ranks to hear of it. */
INA_INLINE void ina_host_forget(struct ina_host *host,
				const struct ina_ranks *ranks)
{
	if (!host->memory || ina_host_state(host) <= INA_STATE_OPEN)
		return;
	ina_ranks_drop(&host->memory->flow.control.pending, ranks);
	host->tick_due = true;
}

/* Aborts if a message is unfinished. */
INA_INLINE void ina_host_close(struct ina_host *host, u64 now)
{
	if (host->memory)
		ina_flow_close(&host->memory->flow, now);
	ina_host_abort(host, now);
}

/* Once the output is drained: no rank needs this one any more. */
INA_INLINE bool ina_host_finished(const struct ina_host *host)
{
	return ina_host_state(host) > INA_STATE_CLOSING &&
	       (!host->memory ||
		ina_ranks_empty(&host->memory->flow.control.pending));
}

/*
 * False if a started flow holds what the protocol never writes. The core is safe
 * on such a flow, but may go on sending for a long time, so its owner ends it.
 */
INA_INLINE bool ina_host_plausible(const struct ina_host *host)
{
	const struct ina_flow *flow = &host->memory->flow;
	const struct ina_terms *terms = &host->hs.terms;

	return flow->state <= INA_STATE_FAILED && flow->rank == host->hs.rank &&
	       flow->terms.size == terms->size &&
	       flow->terms.payload == terms->payload &&
	       flow->terms.window == terms->window &&
	       flow->next - flow->una <= terms->window &&
	       flow->posted - flow->una <= INA_POSTED_MAX &&
	       ina_queue_len(&flow->repairs) <= INA_QUEUE_MAX &&
	       ina_queue_len(&flow->replies) <= INA_QUEUE_MAX;
}

/* All but INA_INFO_MODULE and the local address, which the owner knows. */
INA_INLINE void ina_host_info(struct ina_host *host, struct ina_info *info)
{
	const struct ina_flow *flow;

	memset(info, 0, sizeof(*info));
	info->state = ina_host_state(host);
	info->job = host->hs.id;
	info->rank = host->hs.rank;
	info->size = host->hs.job.size;
	info->counters = *ina_host_counters(host);
	if (host->memory) {
		flow = &host->memory->flow;
		ina_flow_info(flow, info);
		memcpy(info->endpoint, host->endpoint,
		       info->endpoints * sizeof(*host->endpoint));
	}
}

#endif /* INA_CORE_OWNER_H */
