/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A switch endpoint. It merges contributions where it has a slot and passes
 * them on where it has none. All its state is soft: losing any of it at any
 * moment costs only time.
 */
#ifndef INA_CORE_SWITCH_H
#define INA_CORE_SWITCH_H

#include <core/packet.h>

/* A slot that nothing has joined for so long goes to whoever wants it. */
#define INA_SLOT_AGE (50 * INA_MS)
#define INA_SLOTS_MAX (1 << 18)
#define INA_TRACES_LEAST 16384

#define INA_SWITCH_COUNTERS(X)                                            \
	X(contributions, "contributions taken in")                        \
	X(merged, "contributions that took or joined a slot")             \
	X(passed, "contributions passed on unmerged")                     \
	X(collisions, "contributions that found their slot taken")        \
	X(evictions, "partial sums pushed out by age or priority")        \
	X(results, "results taken in to be copied")                       \
	X(queries, "queries taken in")                                    \
	X(duplicates, "contributions that a slot already held")           \
	X(malformed, "packets dropped for their form or checksum")        \
	X(foreign, "packets dropped for an unknown token or rank")

struct ina_switch_counters {
	INA_SWITCH_COUNTERS(INA_COUNTER_FIELD)
};

/* One job at one switch. A neighbour is a rank or another switch. */
struct ina_switch_job {
	struct ina_ranks members; /* all that lie behind some neighbour */
	/* Members last seen to go direct. Written without a lock: it is a hint. */
	struct ina_ranks absent;
	u32 priority_max;
	u32 neighbours;
	u8 toward[INA_RANKS_MAX]; /* the neighbour that a member lies behind */
	struct ina_ranks behind[INA_RANKS_MAX]; /* for each neighbour */
};

struct ina_slot {
	struct ina_hdr hdr; /* of the partial sum; type 0 in a free slot */
	u64 touched_at;
	u32 len;
	u32 lock; /* the driver's; it covers the slot's traces too */
	u64 gap[6];
	u64 payload[INA_PAYLOAD_MAX / 8];
};

/* The ranks that have gone by for one fragment, and that no slot waits for. */
struct ina_trace {
	struct ina_ranks ranks;
	u64 token;
	u32 seq;
};

enum ina_slot_op {
	INA_SLOT_KEEP, /* the packet's payload stays as it is */
	INA_SLOT_STORE,
	INA_SLOT_MERGE,
	INA_SLOT_MERGE_LOAD, /* the packet leaves with the sum */
	INA_SLOT_LOAD,
	INA_SLOT_SWAP, /* the packet leaves as the evicted, maybe another job's */
};

enum ina_verdict {
	INA_SWITCH_DROP,
	INA_SWITCH_FORWARD, /* to ina_switch_next_hop() */
	INA_SWITCH_COPY, /* to each neighbour that ina_switch_copies_to() */
	INA_SWITCH_REPLY, /* to where it came from */
};

/* A packet at a switch. The core rewrites @hdr and sets @op. */
struct ina_visit {
	struct ina_hdr hdr;
	u32 len;
	u32 op; /* enum ina_slot_op, to be done under the slot's lock */
	u64 now;
};

INA_INLINE u32 ina_traces_per_slot(u32 slots)
{
	return ina_max(2, (INA_TRACES_LEAST + slots - 1) / slots);
}

/*
 * A fragment's trace; divided by the traces per slot, its slot. Multiples of
 * the golden ratio keep a run of one job's fragments out of each other's way.
 */
INA_INLINE u32 ina_trace_index(const struct ina_hdr *hdr, u32 traces)
{
	u32 hash = hdr->seq * 0x9e3779b9 + ina_fold(hdr->token);

	return (u64)hash * traces >> 32;
}

/* Adds a neighbour with @ranks behind it, less those that another one has. */
INA_INLINE void ina_switch_add_neighbour(struct ina_switch_job *job,
					 const struct ina_ranks *ranks)
{
	struct ina_ranks left = *ranks;
	u8 neighbour = job->neighbours++;

	ina_ranks_drop(&left, &job->members);
	job->behind[neighbour] = left;
	ina_ranks_join(&job->members, &left);
	while (!ina_ranks_empty(&left))
		job->toward[ina_ranks_pop(&left)] = neighbour;
}

INA_INLINE const struct ina_ranks *
ina_switch_side(const struct ina_switch_job *job, u8 rank)
{
	return &job->behind[job->toward[rank]];
}

INA_INLINE u8 ina_switch_next_hop(const struct ina_switch_job *job,
				  const struct ina_hdr *hdr)
{
	return job->toward[hdr->type == INA_PKT_STATUS ? hdr->rank :
							 hdr->reducer];
}

INA_INLINE bool ina_switch_copies_to(const struct ina_switch_job *job,
				     const struct ina_hdr *hdr, u8 neighbour)
{
	return neighbour != job->toward[hdr->reducer] &&
	       ina_ranks_overlap(&job->behind[neighbour], &hdr->ranks);
}

/* A rank on the side that a packet comes from. */
INA_INLINE u8 ina_switch_sender(const struct ina_hdr *hdr)
{
	if (hdr->type == INA_PKT_CONTRIBUTION)
		return ina_ranks_first(&hdr->ranks);
	if (hdr->type == INA_PKT_RESULT || hdr->type == INA_PKT_STATUS)
		return hdr->reducer;
	return hdr->rank;
}

INA_INLINE bool ina_switch_uses_slot(const struct ina_hdr *hdr)
{
	return hdr->type == INA_PKT_CONTRIBUTION || hdr->type == INA_PKT_QUERY;
}

/*
 * Whether a packet has a way through this switch. None goes back to the side
 * that it came from, so switches that disagree for a moment make no loop.
 */
INA_INLINE bool ina_switch_routable(const struct ina_switch_job *job,
				    const struct ina_hdr *hdr)
{
	const struct ina_ranks *side = ina_switch_side(job, hdr->reducer);

	if (hdr->type == INA_PKT_PROBE)
		return !(hdr->flags & INA_F_REPEAT);
	if (!ina_is_transfer(hdr->type) ||
	    !ina_ranks_has(&job->members, hdr->reducer))
		return false;
	if (hdr->type == INA_PKT_RESULT)
		return true;
	if (hdr->type == INA_PKT_CONTRIBUTION)
		return ina_ranks_overlap(&hdr->ranks, &job->members) &&
		       !ina_ranks_overlap(&hdr->ranks, side);
	return ina_ranks_has(&job->members, hdr->rank) &&
	       !ina_ranks_has(side, hdr->rank);
}

INA_INLINE bool ina_slot_holds(const struct ina_slot *slot,
			       const struct ina_hdr *hdr)
{
	return slot->hdr.type && slot->hdr.token == hdr->token &&
	       slot->hdr.seq == hdr->seq;
}

INA_INLINE bool ina_trace_is(const struct ina_trace *trace,
			     const struct ina_hdr *hdr)
{
	return trace->token == hdr->token && trace->seq == hdr->seq;
}

INA_INLINE void ina_trace_note(struct ina_trace *trace,
			       const struct ina_hdr *hdr)
{
	if (!ina_trace_is(trace, hdr))
		*trace = (struct ina_trace){ .token = hdr->token,
					     .seq = hdr->seq };
	ina_ranks_join(&trace->ranks, &hdr->ranks);
}

/* The ranks that have yet to come by here for @hdr's fragment. */
INA_INLINE void ina_switch_awaited(const struct ina_switch_job *job,
				   const struct ina_slot *slot,
				   const struct ina_trace *trace,
				   const struct ina_hdr *hdr,
				   struct ina_ranks *awaited)
{
	*awaited = job->members;
	ina_ranks_drop(awaited, &job->absent);
	ina_ranks_drop(awaited, ina_switch_side(job, hdr->reducer));
	if (ina_trace_is(trace, hdr))
		ina_ranks_drop(awaited, &trace->ranks);
	if (ina_slot_holds(slot, hdr))
		ina_ranks_drop(awaited, &slot->hdr.ranks);
}

INA_INLINE u32 ina_switch_pass(struct ina_trace *trace, struct ina_visit *visit,
			       struct ina_switch_counters *count)
{
	ina_trace_note(trace, &visit->hdr);
	count->passed++;
	return INA_SWITCH_FORWARD;
}

/* The packet leaves as the slot's partial sum, and the slot is free. */
INA_INLINE u32 ina_slot_flush(struct ina_slot *slot, struct ina_trace *trace,
			      struct ina_visit *visit, u32 op)
{
	u8 flags = visit->hdr.flags;

	visit->hdr = slot->hdr;
	/* So that it empties the slots further on, too. */
	visit->hdr.flags |= flags & INA_F_REPEAT;
	visit->op = op;
	slot->hdr.type = 0;
	ina_trace_note(trace, &visit->hdr);
	return INA_SWITCH_FORWARD;
}

/* A contribution meets the slot of its own fragment. */
INA_INLINE u32 ina_slot_join(struct ina_slot *slot, struct ina_trace *trace,
			     struct ina_visit *visit, bool last,
			     struct ina_switch_counters *count)
{
	struct ina_hdr *hdr = &visit->hdr;
	bool resent = hdr->flags & INA_F_REPEAT;

	/* The reducer must see both, to say how they differ. */
	if (hdr->shape != slot->hdr.shape || hdr->tag != slot->hdr.tag ||
	    hdr->reducer != slot->hdr.reducer || visit->len != slot->len)
		return ina_switch_pass(trace, visit, count);
	if (ina_ranks_overlap(&hdr->ranks, &slot->hdr.ranks)) {
		if (!ina_ranks_within(&hdr->ranks, &slot->hdr.ranks))
			return ina_switch_pass(trace, visit, count);
		count->duplicates++;
		return resent ? ina_slot_flush(slot, trace, visit,
					       INA_SLOT_LOAD) :
				INA_SWITCH_DROP;
	}
	ina_ranks_join(&slot->hdr.ranks, &hdr->ranks);
	slot->hdr.flags |= hdr->flags & (INA_F_ECN | INA_F_COLLIDED);
	slot->touched_at = visit->now;
	count->merged++;
	if (last || resent)
		return ina_slot_flush(slot, trace, visit, INA_SLOT_MERGE_LOAD);
	visit->op = INA_SLOT_MERGE;
	return INA_SWITCH_DROP;
}

/*
 * A contribution wants a slot that is not its own. A higher priority takes the
 * slot and sends the occupant on in its own packet; a lower one halves the
 * occupant's priority, so that nothing starves (as in DSA, Wang et al.).
 */
INA_INLINE u32 ina_slot_claim(struct ina_slot *slot, struct ina_trace *trace,
			      struct ina_visit *visit,
			      struct ina_switch_counters *count)
{
	bool aged = (s64)(visit->now - slot->touched_at) > (s64)INA_SLOT_AGE;
	bool swap = slot->hdr.type && slot->len == visit->len &&
		    (aged || visit->hdr.priority > slot->hdr.priority);
	struct ina_hdr evicted = slot->hdr;

	if (slot->hdr.type && !aged && !swap) {
		slot->hdr.flags |= INA_F_COLLIDED;
		slot->hdr.priority /= 2;
		count->collisions++;
		return ina_switch_pass(trace, visit, count);
	}
	count->evictions += !!slot->hdr.type;
	count->merged++;
	slot->hdr = visit->hdr;
	slot->len = visit->len;
	slot->touched_at = visit->now;
	visit->op = swap ? INA_SLOT_SWAP : INA_SLOT_STORE;
	if (!swap)
		return INA_SWITCH_DROP;
	visit->hdr = evicted;
	return INA_SWITCH_FORWARD;
}

INA_INLINE u32 ina_switch_contribution(struct ina_switch_job *job,
				       struct ina_slot *slot,
				       struct ina_trace *trace,
				       struct ina_visit *visit,
				       struct ina_switch_counters *count)
{
	struct ina_hdr *hdr = &visit->hdr;
	struct ina_ranks awaited;
	bool last;

	count->contributions++;
	hdr->flags |= INA_F_VIA;
	hdr->priority = ina_min(hdr->priority, job->priority_max);
	if (ina_ranks_overlap(&job->absent, &hdr->ranks))
		ina_ranks_drop(&job->absent, &hdr->ranks);
	if (!(hdr->flags & INA_F_REPEAT) && ina_trace_is(trace, hdr) &&
	    ina_ranks_overlap(&trace->ranks, &hdr->ranks))
		return ina_switch_pass(trace, visit, count);
	ina_switch_awaited(job, slot, trace, hdr, &awaited);
	last = ina_ranks_within(&awaited, &hdr->ranks);
	if (ina_slot_holds(slot, hdr))
		return ina_slot_join(slot, trace, visit, last, count);
	if (last || hdr->flags & (INA_F_BYPASS | INA_F_REPEAT))
		return ina_switch_pass(trace, visit, count);
	return ina_slot_claim(slot, trace, visit, count);
}

/* A slot answers only those that it holds. The reducer knows of the rest. */
INA_INLINE u32 ina_switch_query(const struct ina_switch_job *job,
				const struct ina_slot *slot,
				const struct ina_trace *trace,
				struct ina_visit *visit,
				struct ina_switch_counters *count)
{
	struct ina_hdr *hdr = &visit->hdr;

	count->queries++;
	if (!ina_slot_holds(slot, hdr) ||
	    !ina_ranks_has(&slot->hdr.ranks, hdr->rank))
		return INA_SWITCH_FORWARD;
	ina_switch_awaited(job, slot, trace, hdr, &hdr->ranks);
	ina_for_each_word(i)
		hdr->ranks.word[i] = ~hdr->ranks.word[i];
	hdr->type = INA_PKT_STATUS;
	hdr->flags = INA_F_VIA;
	return INA_SWITCH_FORWARD;
}

/*
 * For a routable packet that ina_switch_uses_slot(), under the slot's lock.
 * After INA_SLOT_SWAP the driver notes the evicted header in its own trace,
 * which is one of the same slot's.
 */
INA_INLINE u32 ina_switch_at_slot(struct ina_switch_job *job,
				  struct ina_slot *slot,
				  struct ina_trace *trace,
				  struct ina_visit *visit,
				  struct ina_switch_counters *count)
{
	if (visit->hdr.type == INA_PKT_QUERY)
		return ina_switch_query(job, slot, trace, visit, count);
	return ina_switch_contribution(job, slot, trace, visit, count);
}

/* For any other routable packet. */
INA_INLINE u32 ina_switch_transit(struct ina_switch_job *job,
				  struct ina_hdr *hdr,
				  struct ina_switch_counters *count)
{
	hdr->flags |= INA_F_VIA;
	if (hdr->type == INA_PKT_STATUS)
		return INA_SWITCH_FORWARD;
	if (hdr->type == INA_PKT_PROBE) {
		hdr->flags |= INA_F_REPEAT;
		hdr->ranks = job->members;
		return INA_SWITCH_REPLY;
	}
	count->results++;
	if (hdr->flags & INA_F_REROUTED) {
		struct ina_ranks absent = job->members;

		ina_ranks_drop(&absent, &hdr->ranks);
		ina_ranks_drop(&absent, ina_switch_side(job, hdr->reducer));
		ina_ranks_join(&job->absent, &absent);
	}
	return INA_SWITCH_COPY;
}

#endif /* INA_CORE_SWITCH_H */
