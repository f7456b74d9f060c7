/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A driver's calls on a flow, other than input and output. host.h gives their
 * order and locking.
 */
#ifndef INA_CORE_OWNER_OWNER_H
#define INA_CORE_OWNER_OWNER_H

#include "info.h"
#include "phase.h"
#include "shares.h"
#include <core/owner/spread/agree.h>
#include "stage.h"

/* Random numbers for one handshake, from the driver's secure generator. */
struct ina_host_entropy {
	u64 nonce, token;
	u32 first_seq;
};

/* A flow's routes, as inad or an administrator gives them. */
struct ina_host_routes {
	const struct ina_addr *endpoint;
	u32 endpoints; /* at most INA_ENDPOINTS_MAX */
	const u32 *capacity; /* for ina_host_spread(); NULL to use @route */
	const u8 *route; /* for ina_host_route(), with @by_reducer */
	bool by_reducer;
	const u8 *back; /* for ina_route_set_back() */
	const struct ina_layout *groups; /* for ina_host_group() */
};

/**
 * ina_memory_bytes() - how much memory a flow needs
 * @ring_bytes: the size of its ring
 *
 * Return: the size of a struct ina_memory up to the end of that ring.
 */
INA_INLINE size_t ina_memory_bytes(u32 ring_bytes)
{
	return (size_t)INA_RING_AT + ring_bytes;
}

/**
 * ina_host_counters() - a flow's counters, before or after it has started
 * @host: the owner's state of the flow
 *
 * Return: the counters in use.
 */
INA_INLINE struct ina_counters *ina_host_counters(struct ina_host *host)
{
	return host->memory ? &host->memory->flow.count : &host->early;
}

/**
 * ina_host_state() - a flow's state, before or after it has started
 * @host: the owner's state of the flow
 *
 * Return: an enum ina_state; untrusted if the memory is shared.
 */
INA_INLINE u32 ina_host_state(const struct ina_host *host)
{
	if (host->memory)
		return host->memory->flow.state;
	return host->hs.fault.cause ? INA_STATE_FAILED : INA_STATE_CONNECTING;
}

/**
 * ina_host_fault() - why a flow has failed
 * @host: the owner's state of the flow
 *
 * Return: the fault, which is meaningful in INA_STATE_FAILED.
 */
INA_INLINE const struct ina_fault *ina_host_fault(const struct ina_host *host)
{
	return host->memory ? &host->memory->flow.control.fault :
			      &host->hs.fault;
}

/**
 * ina_host_prepare() - say which job to join, and as which rank
 * @host: zeroed; may be prepared again until ina_host_connect()
 * @job: its MTU, if it has one, bounds the payload; too small a one leaves 0
 * @id: the job's number
 * @rank: this rank
 * @entropy: fresh random numbers
 */
void ina_host_prepare(struct ina_host *host, const struct ina_job *job, u32 id,
		      u32 rank, const struct ina_host_entropy *entropy);

/**
 * ina_host_limit_mtu() - lower the payload that this rank offers to what a route
 *     carries
 * @host: prepared
 * @mtu: of the route to rank 0, or at rank 0 to a rank just admitted
 *
 * The payload stays at INA_PAYLOAD_MIN or more. If the route cannot carry that,
 * the flow fails with INA_CAUSE_MTU while it connects.
 *
 * Return: false if the route cannot carry INA_PAYLOAD_MIN.
 */
bool ina_host_limit_mtu(struct ina_host *host, u32 mtu);

/**
 * ina_host_connect() - begin the handshake
 * @host: prepared
 * @tune: the flow's tunables, which are copied
 * @now: the time, in nanoseconds
 */
void ina_host_connect(struct ina_host *host, const struct ina_tunables *tune,
		      u64 now);

/**
 * ina_host_start() - give a flow its memory, and begin to ping the other ranks
 * @host: has agreed
 * @memory: ina_memory_bytes() of zeros
 * @ring_bytes: a multiple of INA_RING_ALIGN
 * @now: the time, in nanoseconds
 */
void ina_host_start(struct ina_host *host, struct ina_memory *memory,
		    u32 ring_bytes, u64 now);

/**
 * ina_host_start_batched() - ina_host_start() for a driver that sends GSO batches
 * @host: has agreed
 * @memory: ina_memory_bytes() of zeros
 * @ring_bytes: a multiple of INA_RING_ALIGN
 * @fast_path: @memory is shared with XDP, which may use it once a test has
 *     succeeded
 * @now: the time, in nanoseconds
 */
void ina_host_start_batched(struct ina_host *host, struct ina_memory *memory,
			    u32 ring_bytes, bool fast_path, u64 now);

/**
 * ina_host_route() - set fixed routes
 * @host: started
 * @endpoint: the switch endpoints
 * @endpoints: how many
 * @route: for each column, 0 for direct or i + 1 for endpoint i
 * @by_reducer: @route has an entry for each rank as reducer instead
 */
void ina_host_route(struct ina_host *host, const struct ina_addr *endpoint,
		    u32 endpoints, const u8 route[INA_COLUMNS_MAX],
		    bool by_reducer);

/**
 * ina_host_spread() - set endpoints among which the job balances its load
 * @host: started
 * @endpoint: the switch endpoints
 * @capacity: a first guess for each, in thousandths of a host's link
 * @endpoints: how many
 */
void ina_host_spread(struct ina_host *host, const struct ina_addr *endpoint,
		     const u32 *capacity, u32 endpoints);

/**
 * ina_host_label() - set the groups that this rank's config puts it in
 * @host: the owner's state of the flow
 * @labels: ignored after the started flow's first output
 */
void ina_host_label(struct ina_host *host, const struct ina_labels *labels);

/**
 * ina_host_group() - set the order in which a plan has this rank add floats as
 *     reducer
 * @host: started
 * @layout: the order; NULL or an invalid one restores the job's
 */
void ina_host_group(struct ina_host *host, const struct ina_layout *layout);

/**
 * ina_host_share() - ask for a new table of reducers
 * @host: started; only rank 0's table counts
 * @reducer: a rank for each column; ignored unless ina_reducers_valid()
 *
 * Given before the flow's first output, it holds from the first message.
 */
void ina_host_share(struct ina_host *host, const u8 reducer[INA_COLUMNS_MAX]);

/**
 * ina_host_set_routes() - replace a flow's endpoints, routes and groups
 * @host: started
 * @routes: what it points to is copied
 */
void ina_host_set_routes(struct ina_host *host,
			 const struct ina_host_routes *routes);

/**
 * ina_host_tune() - replace a flow's tunables, at any time
 * @host: the owner's state of the flow
 * @tune: valid tunables, which are copied
 */
void ina_host_tune(struct ina_host *host, const struct ina_tunables *tune);

/**
 * ina_host_set_timeout() - change the tunable timeout_ms alone
 * @host: the owner's state of the flow
 * @ms: the longest wait for other ranks
 */
void ina_host_set_timeout(struct ina_host *host, u32 ms);

/**
 * ina_host_fit() - limit the windows to the socket's receive buffer
 * @host: started
 * @fragments: how many the buffer has room for
 */
void ina_host_fit(struct ina_host *host, u32 fragments);

/**
 * ina_host_post() - queue a message
 * @host: in INA_STATE_OPEN
 * @message: describes it
 * @buffers: the caller's own, or NULL if it lies in the ring
 * @now: the time, in nanoseconds
 *
 * The fast path cannot reach @buffers. With them the message's offset is 0, and
 * its kind is one that has no part for each rank.
 *
 * Return: 0, -EAGAIN if too much is queued, or ina_message_error_in_flow()'s errno.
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
	/* With only one rank that sends, the result is that rank's own data. */
	if (ina_sending_ranks(flow) == 1 && given.recv != given.send &&
	    message->kind != INA_KIND_BROADCAST && message->bytes)
		memcpy(given.recv, given.send, message->bytes);
	return 0;
}

/**
 * ina_host_cap_priority() - lower the priority of the newest messages
 * @host: started
 * @count: how many messages, at most INA_MESSAGES_MAX
 * @most: the highest priority that they may keep
 */
INA_INLINE void ina_host_cap_priority(struct ina_host *host, u32 count,
				      u32 most)
{
	struct ina_flow *flow = &host->memory->flow;

	for (; count; count--) {
		struct ina_posted *message =
			ina_wrap(flow->message, flow->messages_posted - count);

		message->priority = ina_min(message->priority, most);
	}
}

/**
 * ina_host_release_result() - free the place of the oldest message
 * @host: one for which ina_sender_result() has just returned true
 */
INA_INLINE void ina_host_release_result(struct ina_host *host)
{
	ina_sender_forget_result(&host->memory->flow);
}

/**
 * ina_host_suppress_wakeups() - tell the fast path that the driver is about to
 *     look again
 * @host: the owner's state of the flow
 * @now: the time, in nanoseconds
 *
 * XDP then sends no wake-up until the output is drained, or one time-out has
 * passed.
 */
INA_INLINE void ina_host_suppress_wakeups(struct ina_host *host, u64 now)
{
	if (host->memory)
		host->memory->flow.woken_at = now;
}

/**
 * ina_host_count_malformed() - count a datagram that the driver has dropped as
 *     damaged
 * @host: the owner's state of the flow
 */
INA_INLINE void ina_host_count_malformed(struct ina_host *host)
{
	ina_host_counters(host)->malformed++;
}

/**
 * ina_host_abort() - fail a flow that has not ended yet, and tell the other ranks
 * @host: the owner's state of the flow
 * @now: the time, in nanoseconds
 */
void ina_host_abort(struct ina_host *host, u64 now);

/**
 * ina_host_relay() - abort a flow with the application's own reason
 * @host: started
 * @why: what all ranks then read as their fault
 * @now: the time, in nanoseconds
 *
 * The cause becomes INA_CAUSE_ABORTED, and that of @why moves to the member
 * relayed. An earlier fault is kept.
 */
void ina_host_relay(struct ina_host *host, const struct ina_fault *why,
		    u64 now);

/**
 * ina_host_forget() - stop waiting for some ranks to learn that the flow has ended
 * @host: nothing happens unless it is closing or has failed
 * @ranks: those known to be dead
 */
void ina_host_forget(struct ina_host *host, const struct ina_ranks *ranks);

/**
 * ina_host_close() - leave the job; an abort if a message is unfinished
 * @host: the owner's state of the flow
 * @now: the time, in nanoseconds
 */
void ina_host_close(struct ina_host *host, u64 now);

/**
 * ina_host_finished() - whether a flow can be freed
 * @host: with its output drained
 *
 * Return: true once it has ended and no other rank needs it.
 */
INA_INLINE bool ina_host_finished(const struct ina_host *host)
{
	return ina_host_state(host) > INA_STATE_CLOSING &&
	       (!host->memory ||
		ina_ranks_empty(&host->memory->flow.control.pending));
}

/**
 * ina_host_plausible() - check a flow whose memory others can write
 * @host: started
 *
 * The core is memory-safe on an overwritten flow, but may go on sending for a
 * long time, so the driver should end it.
 *
 * Return: false if the flow holds what the protocol never writes.
 */
INA_INLINE bool ina_host_plausible(const struct ina_host *host)
{
	const struct ina_flow *flow = &host->memory->flow;
	const struct ina_params *params = &host->hs.params;

	return flow->state <= INA_STATE_FAILED && flow->rank == host->hs.rank &&
	       flow->params.size == params->size &&
	       flow->params.payload == params->payload &&
	       flow->params.window == params->window &&
	       flow->next - flow->una <= params->window &&
	       flow->posted - flow->una <= INA_POSTED_MAX &&
	       ina_queue_len(&flow->repairs) <= INA_QUEUE_MAX &&
	       ina_queue_len(&flow->replies) <= INA_QUEUE_MAX;
}

/**
 * ina_host_info() - report a flow's state and statistics
 * @host: the owner's state of the flow
 * @info: gets all but INA_INFO_MODULE and the local address, which the driver
 *     knows
 */
void ina_host_info(struct ina_host *host, struct ina_info *info);

#endif /* INA_CORE_OWNER_OWNER_H */
