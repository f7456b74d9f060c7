/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A running transfer: messages are cut into fragments, sent, summed and repaired.
 * The owner and the XDP fast path both run this code, on the state below, and hold
 * flow->lock for every call unless a function says otherwise.
 *
 *	transfer.h		the entry points: take a packet, get the next one
 *	message.h		where a fragment lies, and who reduces it
 *	sender.h, result.h	fragments out, and their results in
 *	reducer.h, reply.h	contributions in, and results out; entry.h stores
 *	nack.h, overdue.h	loss detection, at the reducer and at the sender
 *	status.h, repair.h	NACKs and answers in, queries and resends out
 *	congestion.h, pacer.h	how much to send, and when; rtt.h measures
 *	route.h			which switch endpoints work
 *	fast_path.h		when XDP may run
 *
 * Userspace can write all of the state, at any moment. So it holds no pointer and
 * no address, and each value is bounded where it is used: see ina_wrap(),
 * ina_at_most() and ina_divisor().
 *
 * Fragments have sequence numbers, as bytes do in TCP. W is the agreed window.
 *
 *	     una         frontier        next          una + W      posted
 *	------|-------------|-------------|---------------|-----------|--->
 *	 done | some done   | sent        | may be sent   | must wait |
 *
 * May use: core.
 */
#ifndef INA_CORE_TRANSFER_FLOW_H
#define INA_CORE_TRANSFER_FLOW_H

#include <core/layout.h>

#include "congestion.h"
#include "control_state.h"
#include "fast_state.h"
#include "pacer.h"
#include "route_state.h"

/* Raise the high byte with any change of layout or meaning that XDP sees. */
#define INA_FLOW_LAYOUT (5U << 24 | (u32)sizeof(struct ina_flow))

#define INA_ENTRIES_MAX (2 * INA_WINDOW_MAX)
#define INA_STORE_BYTES (3 << 20)
#define INA_STAGED_MAX 2048
#define INA_STAGED_BYTES (3 << 20)
#define INA_POSTED_MAX 32768 /* fragments; more than a ring holds */
#define INA_QUEUE_MAX 4096
/* A way is a next hop: 0 is direct, and i + 1 is through switch endpoint i. */
#define INA_WAYS 32

/* What all ranks must agree on for each message. */
struct ina_identity {
	u64 tag;
	u32 desc;
	u32 root;
};

/* A message that has been posted. */
struct ina_posted {
	u64 tag;
	u32 desc;
	u32 offset; /* in the ring */
	u32 first, end; /* the sequence numbers of its fragments */
	/* So many later fragments complete before its memory is reused. */
	u32 following;
	u32 part_bytes;
	u16 parts; /* 1, or one for each rank that sends */
	u8 root;
	u8 priority;
	u8 block; /* fragments in each block */
	u8 column; /* of the first block */
};

#define INA_FRAG_SENT 0x001 /* sent, and its result is missing */
#define INA_FRAG_DONE 0x002
#define INA_FRAG_ON_LINK 0x004 /* counts against the link window */
#define INA_FRAG_MAY_SLOT 0x008 /* counts against the aggregator window */
#define INA_FRAG_QUERY_DUE 0x010
#define INA_FRAG_RESEND_DUE 0x020
#define INA_FRAG_ASKED 0x040 /* a query has no answer yet */
#define INA_FRAG_SUSPECT 0x080 /* has been queried at least once */
#define INA_FRAG_IN_SLOT 0x100 /* a switch said that it holds it */
#define INA_FRAG_LOSS_COUNTED 0x200 /* its loss was counted for its endpoint */
#define INA_FRAG_STALLED 0x400 /* queried by a tail loss probe */
#define INA_FRAG_STAGED 0x800 /* counts against its reducer's buffers */
#define INA_FRAG_MISSING 0x1000 /* lost or reordered, since @tried_at */
#define INA_FRAG_DIRECT 0x2000 /* its repairs bypass the endpoint */
#define INA_FRAG_MADE 0x4000 /* its result is known to have been sent */
#define INA_FRAG_DUE (INA_FRAG_QUERY_DUE | INA_FRAG_RESEND_DUE)

/* The sender's state of a fragment in the window. */
struct ina_fragment {
	u64 sent_at;
	u64 tried_at; /* last contribution or query */
	u16 flags;
	u8 reducer, way, column;
	u8 backoff, resends;
	u8 unanswered; /* queries in a row */
	u8 presumed; /* enum ina_presumption; kept after the result */
};

/* Why a fragment was last repaired. A duplicate then shows which wait was too short. */
enum ina_presumption {
	INA_PRESUMED_NOTHING,
	INA_PRESUMED_LOST, /* later packets showed a gap */
	INA_PRESUMED_OVERDUE, /* later results overtook it */
};

enum ina_entry_state {
	INA_ENTRY_FREE,
	INA_ENTRY_PARTIAL,
	INA_ENTRY_COMPLETE
};

/* A fragment at its reducer, or a result that is kept. Its payload is in the store. */
struct ina_entry {
	/*
	 * The ranks summed so far. Once complete: those yet to get the result
	 * direct.
	 */
	struct ina_ranks ranks;
	/* Those that came by a switch. Once complete: those yet to get it that way. */
	struct ina_ranks via;
	u64 tag;
	u32 desc;
	u32 seq;
	u16 len; /* of a contribution, or 0 for zeros; once complete, of the result */
	u8 state;
	u8 flags; /* for the result */
	u16 staged; /* how many buffers hold its contributions, if floats */
	u16 newest, oldest; /* the ends of that list of buffers */
	u8 way; /* of the result, to the ranks in @via */
	u8 root;
};

/* The buffers in which a reducer holds floats until it can add them. */
struct ina_stage {
	u32 size, used;
	u32 touched; /* buffers from this index on have never been used */
	u32 free; /* the head of the free list */
	/* If @due, sums from @due_from on may be ready for the owner to add. */
	u32 due, due_from;
	struct ina_staged {
		u16 next;
		u16 ranks; /* how many ranks it sums */
		u8 lowest; /* the lowest of them, which gives its position */
	} buffer[INA_STAGED_MAX];
};

/*
 * Fragments for which a packet is to be sent. An item may be stale when its turn
 * comes.
 */
struct ina_queue {
	u32 head, tail;
	struct ina_queued {
		u32 seq;
		u16 rank; /* who asked or is told, or INA_EVERYONE */
		u16 status; /* if not 0, send only a status with this flag */
		u32 stamp;
	} item[INA_QUEUE_MAX];
};

#define INA_EVERYONE INA_RANKS_MAX

struct ina_flow {
	u32 lock; /* 0 or 1, by compare-and-swap */
	u32 state; /* enum ina_state */
	u32 una, frontier, next, posted; /* see the diagram above */
	u32 on_link,
		may_slot; /* fragments in the link and aggregator windows */
	/* Messages posted, completed, and taken back by the owner. */
	u32 messages_posted, messages_done, messages_taken;
	u32 events_pending; /* the owner has events to handle */
	u64 woken_at; /* when XDP woke the owner; 0 once that has run */
	u64 timer_at; /* when the owner's timer fires */
	u64 progress_at; /* when the last result came */
	u64 untimed_before; /* fragments sent before this give no RTT sample */
	/* Fragments sent before this time out even while other results arrive. */
	u64 recheck_before;
	u64 direct_before; /* fragments sent before this are repaired direct */
	u64 via_at; /* when a packet last came by an endpoint */
	u64 due_at; /* the earliest time at which a repair may be due */
	u32 acked; /* the last fragment sent whose result came unrepaired */
	u64 asked_at; /* when a rank last showed that it lacks a result */
	u64 attained; /* bytes of all messages posted */
	u64 busy; /* ns with messages in flight, before @busy_since */
	u64 busy_since; /* when a message was last posted to an idle flow */
	u32 latest_entry; /* the highest sequence number in any entry */
	u32 all_sent; /* every rank has sent the fragments before this one */
	u32 nacked; /* earlier entries have been checked for missing ranks */
	/* Ranks yet to get a NACK for the last entry checked. */
	struct ina_ranks unnacked;
	u32 newest[INA_RANKS_MAX]; /* the latest result, by reducer */
	u8 frontier_reducer;
	u32 ring_bytes;
	u8 rank;
	u8 own_groups; /* as reducer it adds floats in a plan's order */
	u8 endpoints;
	u8 by_reducer; /* @route has a way for each reducer, not each column */
	u8 forked; /* its results leave by more than one endpoint */
	u8 back[INA_RANKS_MAX]; /* if @forked, the way to each rank */
	struct ina_ranks others; /* all ranks but this one */
	struct ina_ranks senders; /* @others without the dedicated reducers */
	struct ina_ranks awaited; /* the ranks that a stalled fragment lacks */
	struct ina_fast fast;
	struct ina_rtt rtt;
	struct ina_windows windows;
	struct ina_pacer pacer;
	struct ina_counters count;
	struct ina_tunables tune;
	struct ina_params params;
	struct ina_shares shares;
	u8 route[INA_COLUMNS_MAX]; /* a way for each column */
	struct ina_endpoint endpoint[INA_WAYS];
	struct ina_control control;
	/* Float fragments in flight direct to each reducer. */
	u16 staged_at[INA_RANKS_MAX];
	struct ina_stage stage;
	struct ina_queue repairs; /* this rank's queries and resends */
	struct ina_queue replies; /* its results and statuses, as reducer */
	struct ina_posted message[INA_MESSAGES_MAX];
	struct ina_fragment fragment[INA_WINDOW_MAX];
	struct ina_path path[INA_WAYS][INA_RANKS_MAX];
	struct ina_entry entry[INA_ENTRIES_MAX];
	u8 message_of[INA_POSTED_MAX];
};

/* The ring starts on a page of its own, whatever the page size. */
#define INA_FLOW_BYTES (512 << 10)
_Static_assert(sizeof(struct ina_flow) <= INA_FLOW_BYTES, "flow too large");

/*
 * All of a flow's memory. Without a fast path, only the used part of @ring must
 * exist.
 */
struct ina_memory {
	struct ina_flow flow;
	u8 gap[INA_FLOW_BYTES - sizeof(struct ina_flow)];
	u8 store[INA_STORE_BYTES];
	u8 staged[INA_STAGED_BYTES];
	u8 ring[INA_RING_MAX];
	/* Lets the verifier see that a full payload fits at any offset. */
	u8 slack[3 * 4096];
};

#define INA_STORE_AT INA_FLOW_BYTES
#define INA_RING_AT (INA_STORE_AT + INA_STORE_BYTES + INA_STAGED_BYTES)

/*
 * Copies and sums of payloads that the core asks its driver to do before it drops
 * the lock. The fields named "at" are offsets in struct ina_memory.
 */
enum ina_move_op {
	INA_MOVE_NONE,
	INA_MOVE_STORE,
	INA_MOVE_MERGE
};

/* What a reducer does with its own contribution, in this order. */
#define INA_OWN_COPY 1 /* copy it to the entry, as the result */
#define INA_OWN_MERGE 2 /* add it to the entry */
#define INA_OWN_WRITE 4 /* overwrite it with the result */

struct ina_move {
	u32 op; /* what to do with the packet's payload, at @at */
	u32 zeros; /* the packet has none, and stands for zeros */
	u32 at;
	u32 own, own_at; /* INA_OWN_* bits, and where its contribution lies */
	u32 keep_at; /* if not 0, the packet's payload is copied here too */
	u32 len, own_len;
	u32 desc;
	u32 seq;
};

/* A packet that a flow wants to send. */
struct ina_out {
	struct ina_hdr hdr;
	u32 at, len; /* its payload */
	u32 way;
	u32 rank; /* where it goes if the way is direct */
	u32 column; /* of a new contribution */
};

/**
 * ina_column_of_seq() - the column of a fragment
 * @flow: the flow of a job whose blocks are single fragments
 * @seq: the fragment's number
 */
INA_INLINE u32 ina_column_of_seq(const struct ina_flow *flow, u32 seq)
{
	return (seq - flow->params.first_seq) %
	       ina_divisor(flow->params.columns);
}

/**
 * ina_fragment() - the sender's state of a fragment
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Return: its place in the window, which later fragments reuse.
 */
INA_INLINE struct ina_fragment *ina_fragment(struct ina_flow *flow, u32 seq)
{
	return ina_wrap(flow->fragment, seq);
}

/**
 * ina_span() - how many fragments from flow->una on this rank may contribute to
 * @flow: the flow
 */
INA_INLINE u32 ina_span(const struct ina_flow *flow)
{
	u32 bound = flow->shares.holding ? flow->shares.hold - flow->una :
					   flow->params.window;

	return ina_min(flow->posted - flow->una, bound);
}

/**
 * ina_sending_ranks() - how many ranks send messages
 * @flow: the flow, locked by the caller
 *
 * Return: the job's size without its dedicated reducers.
 */
INA_INLINE u32 ina_sending_ranks(const struct ina_flow *flow)
{
	return flow->params.size - flow->params.dedicated;
}

/**
 * ina_flow_endpoints() - the number of endpoints, bounded for use as an index
 * @flow: the flow
 */
INA_INLINE u32 ina_flow_endpoints(const struct ina_flow *flow)
{
	return ina_at_most(flow->endpoints, INA_ENDPOINTS_MAX);
}

/**
 * ina_flow_columns() - the number of columns, bounded for use as an index
 * @flow: the flow
 */
INA_INLINE u32 ina_flow_columns(const struct ina_flow *flow)
{
	return ina_at_most(flow->params.columns, INA_COLUMNS_MAX);
}

/**
 * ina_flow_size() - the number of ranks, bounded for use as an index
 * @flow: the flow
 */
INA_INLINE u32 ina_flow_size(const struct ina_flow *flow)
{
	return ina_at_most(flow->params.size, INA_RANKS_MAX);
}

/**
 * ina_flow_entries() - the number of reducer entries, bounded for use as an index
 * @flow: the flow
 */
INA_INLINE u32 ina_flow_entries(const struct ina_flow *flow)
{
	return ina_at_most(2 * flow->params.window, INA_ENTRIES_MAX);
}

/**
 * ina_is_dedicated() - whether a rank is a dedicated reducer
 * @flow: the flow, locked by the caller
 * @rank: a rank of the job
 *
 * Return: true if it only reduces, and posts no messages.
 */
INA_INLINE bool ina_is_dedicated(const struct ina_flow *flow, u8 rank)
{
	return rank >= ina_sending_ranks(flow);
}

/* Whether a switch that holds all ranks makes the result of such a message. */
INA_INLINE bool ina_switch_may_answer(const struct ina_flow *flow, u32 desc)
{
	return desc & INA_DESC_FLOAT &&
	       INA_DESC_KIND(desc) == INA_KIND_ALLREDUCE &&
	       !flow->params.dedicated;
}

/**
 * ina_flow_busy() - whether messages are in flight
 * @flow: the flow, locked by the caller
 *
 * Return: true if the flow is open and a posted fragment has no result yet.
 */
INA_INLINE bool ina_flow_busy(const struct ina_flow *flow)
{
	return flow->state == INA_STATE_OPEN && flow->una != flow->posted;
}

/**
 * ina_flow_forget_congestion() - reset the loss history after a change of routes
 * @flow: the flow, locked by the caller
 */
INA_INLINE void ina_flow_forget_congestion(struct ina_flow *flow)
{
	flow->windows.loss_share = 0;
	flow->windows.congested = 0;
	if (flow->pacer.mode == INA_PACE_SHALLOW)
		ina_pacer_stop(&flow->pacer);
}

/**
 * ina_flow_clear_events() - note that the owner is handling the pending events
 * @flow: the flow, locked by the caller
 */
INA_INLINE void ina_flow_clear_events(struct ina_flow *flow)
{
	flow->events_pending = false;
}

/**
 * ina_queue_len() - how many items are queued
 * @queue: the queue
 */
INA_INLINE u32 ina_queue_len(const struct ina_queue *queue)
{
	return queue->tail - queue->head;
}

/**
 * ina_queue_head() - the oldest item, which stays queued
 * @queue: a queue that is not empty
 */
INA_INLINE struct ina_queued *ina_queue_head(struct ina_queue *queue)
{
	return ina_wrap(queue->item, queue->head);
}

INA_INLINE bool ina_queue_push(struct ina_queue *queue, struct ina_queued item)
{
	if (ina_queue_len(queue) >= INA_QUEUE_MAX)
		return false;
	*ina_wrap(queue->item, queue->tail) = item;
	queue->tail++;
	return true;
}

/*
 * Queues a status or a repeated result, unless the queue is half full. The other
 * half is reserved for new results, which must not be dropped.
 */
INA_INLINE void ina_flow_reply(struct ina_flow *flow, struct ina_queued reply)
{
	if (ina_queue_len(&flow->replies) < INA_QUEUE_MAX - INA_ENTRIES_MAX)
		ina_queue_push(&flow->replies, reply);
}

/**
 * ina_out_begin() - start a packet without payload, which goes direct
 * @out: gets the header
 * @flow: the flow, locked by the caller
 * @type: enum ina_packet_type
 * @seq: the fragment's sequence number
 * @to: the rank that it is for
 */
INA_INLINE void ina_out_begin(struct ina_out *out, const struct ina_flow *flow,
			      u8 type, u32 seq, u8 to)
{
	*out = (struct ina_out){
		.hdr.type = type,
		.hdr.rank = flow->rank,
		.hdr.seq = seq,
		.hdr.token = flow->params.token,
		.rank = to,
	};
}

/**
 * ina_flow_defer_fault() - record a fault that will fail the flow at a given fragment
 * @flow: the flow, locked by the caller
 * @cause: an INA_CAUSE_* value
 * @seq: the first fragment that cannot complete
 * @now: the monotonic time in ns
 *
 * Messages before @seq may still complete. Of several faults, the one with the
 * earliest fragment is kept.
 *
 * Return: the fault, for the caller to add details, or NULL if it is not recorded.
 */
INA_INLINE struct ina_fault *ina_flow_defer_fault(struct ina_flow *flow,
						  u32 cause, u32 seq, u64 now)
{
	struct ina_control *control = &flow->control;

	if (flow->state > INA_STATE_OPEN)
		return NULL;
	if (control->fault.cause && !ina_before(seq, control->fault_seq))
		return NULL;
	control->fault = (struct ina_fault){ .cause = cause };
	control->fault_seq = seq;
	control->fault_at = now;
	flow->events_pending = true;
	return &control->fault;
}

#endif /* INA_CORE_TRANSFER_FLOW_H */
