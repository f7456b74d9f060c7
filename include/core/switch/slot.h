/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a contribution or a query does at its slot, under the slot's lock. */
#ifndef INA_CORE_SWITCH_SLOT_H
#define INA_CORE_SWITCH_SLOT_H

#include "switch.h"

/* The slot and trace that ina_trace_index() chose for a packet, and their context. */
struct ina_slot_context {
	struct ina_switch_job *job;
	struct ina_slot *slot;
	struct ina_trace *trace;
	struct ina_tenants *tenants;
	struct ina_switch_counters *count;
};

/* Whether @slot holds a partial sum of @hdr's fragment. */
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

INA_INLINE u16 ina_trace_mark(u64 token, u32 seq)
{
	return (token + 2 * seq) | 1;
}

/*
 * Whether @hdr's trace was overwritten. It is then unknown which ranks were sent on,
 * and a slot could wait for them for ever.
 */
INA_INLINE bool ina_trace_lost(const struct ina_trace *trace,
			       const struct ina_hdr *hdr)
{
	return trace->displaced == ina_trace_mark(hdr->token, hdr->seq);
}

/**
 * ina_trace_note() - record that some ranks of a fragment were sent on
 * @trace: the fragment's; another fragment that is there is overwritten
 * @hdr: has the fragment and the ranks
 *
 * Context: under the lock of the trace's slot.
 */
INA_INLINE void ina_trace_note(struct ina_trace *trace,
			       const struct ina_hdr *hdr)
{
	if (!ina_trace_is(trace, hdr)) {
		if (ina_trace_lost(trace, hdr))
			return;
		if (trace->open)
			trace->displaced =
				ina_trace_mark(trace->token, trace->seq);
		ina_ranks_clear(&trace->ranks);
		trace->token = hdr->token;
		trace->seq = hdr->seq;
		trace->open = true;
	}
	ina_ranks_join(&trace->ranks, &hdr->ranks);
}

/* Records a complete fragment, to catch late duplicates, unless an open one is there. */
INA_INLINE void ina_trace_close(struct ina_trace *trace,
				const struct ina_hdr *hdr)
{
	if (trace->open && !ina_trace_is(trace, hdr))
		return;
	ina_trace_note(trace, hdr);
	trace->open = false;
}

/* The ranks that this switch still expects for @hdr's fragment. */
INA_INLINE void ina_slot_awaited(const struct ina_slot_context *at,
				 const struct ina_hdr *hdr,
				 struct ina_ranks *awaited)
{
	ina_switch_merges(at->job, hdr->reducer, awaited);
	ina_ranks_drop(awaited, &at->job->absent);
	ina_ranks_drop(awaited, &at->job->dedicated);
	if (ina_trace_is(at->trace, hdr))
		ina_ranks_drop(awaited, &at->trace->ranks);
	if (ina_slot_holds(at->slot, hdr))
		ina_ranks_drop(awaited, &at->slot->hdr.ranks);
}

INA_INLINE u32 *ina_slots_held(const struct ina_slot_context *at, u32 tenant)
{
	return &ina_wrap(at->tenants->of, tenant)->held;
}

INA_INLINE void ina_slot_free(const struct ina_slot_context *at)
{
	at->slot->hdr.type = 0;
	__sync_fetch_and_add(ina_slots_held(at, at->slot->tenant), -1);
}

/* Whether the simulator has asked for DSA as published, without ina's changes. */
INA_INLINE bool ina_job_is_baseline(const struct ina_switch_job *job)
{
	return INA_WITH_BASELINES && job->plain;
}

INA_INLINE u32 ina_job_weight(const struct ina_switch_job *job)
{
	return job->tenancy.weight ?: INA_WEIGHT_DEFAULT;
}

/* Counts a merged contribution, and charges it to the rate limit. */
INA_INLINE void ina_slot_charge(const struct ina_slot_context *at,
				const struct ina_visit *visit)
{
	u64 cost = (u64)visit->len * at->job->ps_per_byte / 1000;

	at->count->merged++;
	if (cost)
		at->tenants->busy_until =
			ina_max(at->tenants->busy_until, visit->now) + cost;
}

/* Over its rate limit a switch opens no new slot, but still completes open ones. */
INA_INLINE bool ina_slot_overloaded(const struct ina_slot_context *at, u64 now)
{
	return at->tenants->busy_until > now + INA_MERGE_BURST;
}

INA_INLINE void ina_slot_take(const struct ina_slot_context *at,
			      const struct ina_visit *visit)
{
	at->slot->hdr = visit->hdr;
	at->slot->len = visit->len;
	at->slot->touched_at = visit->now;
	at->slot->awaited = visit->awaited;
	at->slot->tenant = at->job->tenant;
	at->slot->weight = ina_job_weight(at->job);
	__sync_fetch_and_add(ina_slots_held(at, at->job->tenant), 1);
	ina_slot_charge(at, visit);
}

INA_INLINE u32 ina_slot_pass(const struct ina_slot_context *at)
{
	at->count->passed++;
	return INA_SWITCH_FORWARD;
}

/* The packet leaves as the slot's partial sum, and the slot is free. */
INA_INLINE u32 ina_slot_flush(const struct ina_slot_context *at,
			      struct ina_visit *visit, u32 op)
{
	u8 flags = visit->hdr.flags;

	visit->hdr = at->slot->hdr;
	/* A resent contribution must flush the slots of later switches too. */
	visit->hdr.flags |= flags & INA_F_REPEAT;
	visit->op = op;
	ina_slot_free(at);
	return INA_SWITCH_FORWARD;
}

/* Whether a contribution to @slot's fragment is of the same message. */
INA_INLINE bool ina_slot_agrees(const struct ina_slot *slot,
				const struct ina_visit *visit)
{
	return visit->hdr.desc == slot->hdr.desc &&
	       visit->hdr.tag == slot->hdr.tag &&
	       visit->hdr.reducer == slot->hdr.reducer &&
	       visit->len == slot->len;
}

/*
 * Adds a contribution's ranks and marks to its slot, which has none of those ranks
 * yet.
 */
INA_INLINE void ina_slot_enter(const struct ina_slot_context *at,
			       const struct ina_visit *visit)
{
	struct ina_hdr *sum = &at->slot->hdr;

	ina_ranks_join(&sum->ranks, &visit->hdr.ranks);
	sum->flags |= visit->hdr.flags & (INA_F_ECN | INA_F_COLLIDED);
	at->slot->touched_at = visit->now;
	at->slot->awaited = visit->awaited;
	ina_slot_charge(at, visit);
}

/* Handles a contribution whose slot already holds its fragment. */
INA_INLINE u32 ina_slot_join(const struct ina_slot_context *at,
			     struct ina_visit *visit, bool last)
{
	struct ina_hdr *hdr = &visit->hdr, *sum = &at->slot->hdr;
	bool resent = hdr->flags & INA_F_REPEAT;

	/* Pass a mismatch on: the reducer needs both to report how they differ. */
	if (!ina_slot_agrees(at->slot, visit))
		return ina_slot_pass(at);
	if (ina_ranks_overlap(&hdr->ranks, &sum->ranks)) {
		if (!ina_ranks_within(&hdr->ranks, &sum->ranks))
			return ina_slot_pass(at);
		at->count->duplicates++;
		return resent ? ina_slot_flush(at, visit, INA_SLOT_LOAD) :
				INA_SWITCH_DROP;
	}
	ina_slot_enter(at, visit);
	if (last || resent)
		return ina_slot_flush(at, visit, INA_SLOT_MERGE_LOAD);
	visit->op = INA_SLOT_MERGE;
	return INA_SWITCH_DROP;
}

/*
 * Whether a contribution may preempt a slot's occupant. Between jobs of
 * different weights, the one that is further below its share wins. Otherwise
 * the higher priority does (as in DSA, Wang et al.).
 *
 * A priority above half the occupant's would win with its next rank anyway, and
 * then both fragments are split. So it wins at once, unless the occupant has
 * more ranks still to merge.
 */
INA_INLINE bool ina_slot_outranked(const struct ina_slot_context *at,
				   const struct ina_visit *visit)
{
	u64 mine = *ina_slots_held(at, at->job->tenant),
	    weight = ina_job_weight(at->job);
	u64 theirs = *ina_slots_held(at, at->slot->tenant);
	u32 bar = at->slot->hdr.priority;

	if (weight != at->slot->weight)
		return (mine + 1) * at->slot->weight <= theirs * weight;
	if (!ina_job_is_baseline(at->job) &&
	    at->slot->awaited <= visit->awaited)
		bar /= 2;
	return visit->hdr.priority > bar;
}

/*
 * The occupant gets the collision mark (as in A2TP), and its priority is halved so
 * that no other fragment starves.
 */
INA_INLINE u32 ina_slot_collide(const struct ina_slot_context *at,
				struct ina_visit *visit)
{
	at->slot->hdr.flags |= INA_F_COLLIDED;
	at->slot->hdr.priority /= 2;
	at->count->collisions++;
	return ina_slot_pass(at);
}

/* The occupant goes on to its reducer in the packet that takes its place. */
INA_INLINE u32 ina_slot_evict(const struct ina_slot_context *at,
			      struct ina_visit *visit)
{
	struct ina_hdr evicted = at->slot->hdr;
	bool fits = at->slot->len == visit->len;

	ina_slot_free(at);
	ina_slot_take(at, visit);
	at->count->evictions++;
	visit->op = fits ? INA_SLOT_SWAP : INA_SLOT_STORE;
	if (!fits)
		return INA_SWITCH_DROP;
	visit->hdr = evicted;
	visit->hdr.flags |= ina_job_is_baseline(at->job) ? 0 : INA_F_COLLIDED;
	return INA_SWITCH_FORWARD;
}

/* Handles a contribution whose slot is free, or holds another fragment. */
INA_INLINE u32 ina_slot_claim(const struct ina_slot_context *at,
			      struct ina_visit *visit)
{
	struct ina_slot *slot = at->slot;
	u32 quota = at->job->tenancy.quota;
	bool full = quota && *ina_slots_held(at, at->job->tenant) >= quota;

	/*
	 * Even at its quota a tenant may evict its own stale slots, which an ended
	 * job with the same index may have left.
	 */
	if (slot->hdr.type && (!full || slot->tenant == at->job->tenant) &&
	    !ina_slot_is_live(slot, visit->now))
		return ina_slot_evict(at, visit);
	if (full) {
		visit->hdr.flags |= INA_F_COLLIDED;
		at->count->over_quota++;
		return ina_slot_pass(at);
	}
	if (!slot->hdr.type) {
		ina_slot_take(at, visit);
		visit->op = INA_SLOT_STORE;
		return INA_SWITCH_DROP;
	}
	if (slot->len == visit->len && ina_slot_outranked(at, visit))
		return ina_slot_evict(at, visit);
	return ina_slot_collide(at, visit);
}

INA_INLINE void ina_slot_admit(const struct ina_slot_context *at,
			       struct ina_hdr *hdr)
{
	at->count->contributions++;
	hdr->flags |= INA_F_VIA;
	hdr->priority = ina_min(hdr->priority, at->job->tenancy.priority_max);
}

/* Reads before it writes, since all of XDP's CPUs share the cache line. */
INA_INLINE void ina_slot_mark_present(struct ina_switch_job *job,
				      const struct ina_hdr *hdr)
{
	if (ina_ranks_overlap(&job->absent, &hdr->ranks))
		ina_ranks_drop(&job->absent, &hdr->ranks);
}

INA_INLINE u32 ina_slot_contribution(const struct ina_slot_context *at,
				     struct ina_visit *visit)
{
	struct ina_switch_job *job = at->job;
	struct ina_hdr *hdr = &visit->hdr;
	struct ina_ranks awaited;
	u32 verdict;
	bool last;

	ina_slot_admit(at, hdr);
	if (job->planned &&
	    !ina_ranks_overlap(&job->branch[hdr->reducer].merged, &hdr->ranks))
		return ina_slot_pass(at);
	ina_slot_mark_present(job, hdr);
	if (!(hdr->flags & INA_F_REPEAT) && ina_trace_is(at->trace, hdr) &&
	    ina_ranks_overlap(&at->trace->ranks, &hdr->ranks)) {
		ina_trace_note(at->trace, hdr);
		return ina_slot_pass(at);
	}
	ina_slot_awaited(at, hdr, &awaited);
	ina_ranks_drop(&awaited, &hdr->ranks);
	visit->awaited = ina_ranks_count(&awaited);
	last = !visit->awaited || ina_trace_lost(at->trace, hdr);
	if (ina_slot_holds(at->slot, hdr))
		verdict = ina_slot_join(at, visit, last);
	else if (last || hdr->flags & (INA_F_BYPASS | INA_F_REPEAT) ||
		 ina_slot_overloaded(at, visit->now))
		verdict = ina_slot_pass(at);
	else
		verdict = ina_slot_claim(at, visit);
	if (verdict != INA_SWITCH_FORWARD || visit->op == INA_SLOT_SWAP)
		return verdict;
	if (last)
		ina_trace_close(at->trace, hdr);
	else
		ina_trace_note(at->trace, hdr);
	return verdict;
}

/* A slot answers only the ranks that it holds. Other queries go on to the reducer. */
INA_INLINE u32 ina_slot_query(const struct ina_slot_context *at,
			      struct ina_hdr *hdr)
{
	at->count->queries++;
	if (!ina_slot_holds(at->slot, hdr) ||
	    !ina_ranks_has(&at->slot->hdr.ranks, hdr->rank))
		return INA_SWITCH_FORWARD;
	ina_slot_awaited(at, hdr, &hdr->ranks);
	ina_for_each_word(i)
		hdr->ranks.word[i] = ~hdr->ranks.word[i];
	hdr->type = INA_PKT_STATUS;
	hdr->flags = INA_F_VIA;
	return INA_SWITCH_FORWARD;
}

/**
 * ina_slot_visit() - decide what a contribution or a query does at its slot
 * @at: its slot and trace
 * @visit: a routable packet; gets its new header, and in @op the work on the payload
 *
 * After INA_SLOT_SWAP the driver must call ina_trace_note() for the evicted header,
 * whose trace belongs to the same slot.
 *
 * Context: under the slot's lock.
 * Return: an enum ina_switch_action.
 */
INA_INLINE u32 ina_slot_visit(const struct ina_slot_context *at,
			      struct ina_visit *visit)
{
	if (visit->hdr.type == INA_PKT_QUERY)
		return ina_slot_query(at, &visit->hdr);
	return ina_slot_contribution(at, visit);
}

#endif /* INA_CORE_SWITCH_SLOT_H */
