/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What an owner keeps of a flow, and may ask of it. host.h gives the order. */
#ifndef INA_CORE_OWNER_H
#define INA_CORE_OWNER_H

#include <core/handshake.h>
#include <core/info.h>
#include <core/phase.h>
#include <core/sender.h>
#include <core/shares.h>

struct ina_host {
	struct ina_handshake hs;
	struct ina_tunables tune;
	struct ina_memory *memory;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u64 timer_at;
	bool tick_due;
	struct ina_counters early; /* until there is memory */
	/* One answer to a hello, which may be a stranger's. */
	bool reply_due;
	struct ina_hdr reply;
	struct ina_addr reply_to;
};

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
	host->tick_due = true;
}

/*
 * For a started flow, at any time. @route holds a way for each column, or with
 * @by_reducer for each rank as reducer.
 */
INA_INLINE void ina_host_route(struct ina_host *host,
			       const struct ina_addr *endpoint, u32 endpoints,
			       const u8 route[INA_COLUMNS_MAX], bool by_reducer)
{
	u32 kept = 0;

	for (u32 i = 0; i < endpoints; i++) {
		if (i < host->memory->flow.endpoints &&
		    !memcmp(&host->endpoint[i], &endpoint[i],
			    sizeof(*endpoint)))
			kept |= 1U << i;
		host->endpoint[i] = endpoint[i];
	}
	ina_route_set(&host->memory->flow, endpoints, kept, route);
	host->memory->flow.by_reducer = by_reducer;
	host->tick_due = true;
}

/*
 * For a started flow, at any time: a rank for each column. Only rank 0's table
 * counts (see shares.h), and only if it is ina_reducers_valid().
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

/* In INA_STATE_OPEN. Returns 0, -EAGAIN, or ina_message_misfit()'s errno. */
INA_INLINE int ina_host_post(struct ina_host *host,
			     const struct ina_message *message, u64 now)
{
	host->tick_due |= !ina_flow_busy(&host->memory->flow);
	return ina_sender_post(&host->memory->flow, message, now);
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

/* All but the flags and the local address, which the owner knows. */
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
		       flow->endpoints * sizeof(*host->endpoint));
	}
}

#endif /* INA_CORE_OWNER_H */
