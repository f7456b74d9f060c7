/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The roll call, which finds the broken host or path of a stalled job.
 *
 * A rank near its deadline asks all ranks to check their paths to all others,
 * first with small pings and then with full ones. Each is answered in kind, so
 * both ends of a path find the same, whichever direction is broken. A reducer
 * also learns from the pings whose oldest fragment does not get through.
 *
 * Halfway, every rank's pings begin to carry its finding. A rank whose paths
 * are all broken is the culprit. One broken path puts both its ends under
 * suspicion, until a second one shares an end with it.
 */
#ifndef INA_CORE_OWNER_CONNECTIVITY_H
#define INA_CORE_OWNER_CONNECTIVITY_H

#include "phase.h"
#include <core/transfer/reducer.h>

#define INA_ROLL_CALL (2000 * INA_MS)

/* What a broken path does not carry. A later one explains the earlier ones. */
enum ina_break {
	INA_BREAK_NONE,
	INA_BREAK_DATA,
	INA_BREAK_FULL,
	INA_BREAK_ALL,
};

#define INA_NOTE_ASKS 0x01 /* the sender is near its deadline */
#define INA_NOTE_CHECKED 0x02 /* @broken and @peer are its finding */

/* Bytes 8 to 11 of the ranks in an open flow's ping. */
struct ina_note {
	u8 flags;
	u8 reducer; /* of the sender's oldest fragment */
	u8 broken; /* enum ina_break */
	u8 peer; /* the other end of the path; the sender itself for all paths */
};

INA_INLINE u64 ina_roll_span(const struct ina_flow *flow)
{
	return ina_min(flow->tune.timeout_ms * INA_MS / 2, INA_ROLL_CALL);
}

/* Keeps this rank's check running for another span, or begins one. */
INA_INLINE void ina_roll_join(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_roll *roll = &control->roll;

	if (now >= roll->until || roll->since < flow->progress_at) {
		*roll = (struct ina_roll){ .since = now,
					   .call_at = now,
					   .unanswered = flow->others,
					   .narrow = flow->others,
					   .starved = flow->senders };
		ina_ranks_clear(&control->late);
	}
	roll->until = now + ina_roll_span(flow);
}

/* The paths that this rank has found broken, and what they do not carry. */
INA_INLINE u32 ina_roll_broken(const struct ina_flow *flow,
			       struct ina_ranks *peers)
{
	const struct ina_control *control = &flow->control;

	*peers = control->roll.unanswered;
	ina_ranks_drop(peers, &control->gone);
	if (!ina_ranks_empty(peers))
		return INA_BREAK_ALL;
	/* A late rank explains the stall, so no full pings have been sent. */
	if (!ina_ranks_empty(&control->late))
		return INA_BREAK_NONE;
	*peers = control->roll.narrow;
	ina_ranks_drop(peers, &control->roll.unanswered);
	if (!ina_ranks_empty(peers))
		return INA_BREAK_FULL;
	*peers = control->roll.starved;
	ina_ranks_drop(peers, &control->roll.unanswered);
	return ina_ranks_empty(peers) ? INA_BREAK_NONE : INA_BREAK_DATA;
}

/* This rank's finding. Some of several paths do not fit, and make none. */
INA_INLINE struct ina_note ina_roll_finding(const struct ina_flow *flow)
{
	struct ina_ranks peers, all = flow->others;
	struct ina_note note = { .flags = INA_NOTE_CHECKED,
				 .broken = ina_roll_broken(flow, &peers),
				 .peer = flow->rank };

	if (note.broken == INA_BREAK_FULL)
		ina_ranks_drop(&all, &flow->control.roll.unanswered);
	if (ina_ranks_count(&peers) == 1)
		note.peer = ina_ranks_first(&peers);
	else if (note.broken > INA_BREAK_DATA &&
		 !ina_ranks_within(&all, &peers))
		return (struct ina_note){};
	return note;
}

/* Adds the finding @note of @rank to @suspects. */
INA_INLINE void ina_roll_weigh(struct ina_suspects *suspects, u8 rank,
			       struct ina_note note)
{
	bool sure = note.peer == rank;
	u32 weight = 2 * note.broken + sure;
	struct ina_ranks ends = {};

	if (!note.broken || weight < suspects->weight)
		return;
	ina_ranks_add(&ends, rank);
	ina_ranks_add(&ends, note.peer);
	/* Heavy loss can take all pings of one rank, but hardly of two. */
	if (!sure && note.broken > INA_BREAK_DATA) {
		if (!ina_ranks_overlap(&suspects->unconfirmed, &ends)) {
			ina_ranks_join(&suspects->unconfirmed, &ends);
			return;
		}
		ina_ranks_keep(&ends, &suspects->unconfirmed);
	}
	if (weight > suspects->weight)
		suspects->ranks = ends;
	else if (sure)
		ina_ranks_join(&suspects->ranks, &ends);
	else if (ina_ranks_overlap(&suspects->ranks, &ends))
		ina_ranks_keep(&suspects->ranks, &ends);
	suspects->weight = weight;
}

/* Whether a fragment waits for data between this rank, its reducer, and a sender. */
INA_INLINE bool ina_roll_starved(struct ina_flow *flow,
				 const struct ina_hdr *ping, u8 reducer)
{
	const struct ina_entry *entry;
	u32 seq = ping->seq;

	if (seq == (u32)ping->tag || reducer != flow->rank) {
		/* The sender may hold a switch's result that this rank lacks. */
		seq = flow->una;
		if (!ina_flow_busy(flow) || !ina_before(seq, ping->seq) ||
		    ina_reducer_of(flow, seq) != flow->rank)
			return false;
	}
	entry = ina_entry(flow, seq);
	return ina_entry_state(entry, seq) != INA_ENTRY_PARTIAL ||
	       !ina_ranks_has(&entry->ranks, ping->rank);
}

/* For any ping that an open flow gets. */
INA_INLINE void ina_roll_take_ping(struct ina_flow *flow,
				   const struct ina_hdr *ping, u32 len, u64 now)
{
	struct ina_roll *roll = &flow->control.roll;
	struct ina_note note;

	memcpy(&note, &ping->ranks.word[1], sizeof(note));
	if (note.flags & INA_NOTE_ASKS)
		ina_roll_join(flow, now);
	if (ping->flags & INA_F_REPEAT) {
		ina_ranks_remove(&roll->unanswered, ping->rank);
		if (len)
			ina_ranks_remove(&roll->narrow, ping->rank);
	}
	if (now >= roll->until)
		return;
	if (!ina_roll_starved(flow, ping, note.reducer))
		ina_ranks_remove(&roll->starved, ping->rank);
	if (!(note.flags & INA_NOTE_CHECKED) || note.broken > INA_BREAK_ALL ||
	    note.peer >= flow->terms.size ||
	    !ina_ranks_has(&roll->unreported, ping->rank))
		return;
	ina_ranks_remove(&roll->unreported, ping->rank);
	roll->vouched |= note.broken != INA_BREAK_ALL;
	ina_roll_weigh(&roll->suspects, ping->rank, note);
}

/* Writes the note of an open flow's @ping. */
INA_INLINE void ina_roll_describe(struct ina_flow *flow, struct ina_hdr *ping)
{
	const struct ina_control *control = &flow->control;
	struct ina_note note = {};

	if (control->roll.checked)
		note = ina_roll_finding(flow);
	if (ina_flow_busy(flow)) {
		note.reducer = ina_reducer_of(flow, flow->una);
		if (control->roll_call_for == flow->progress_at &&
		    !(ping->flags & INA_F_REPEAT))
			note.flags |= INA_NOTE_ASKS;
	}
	memcpy(&ping->ranks.word[1], &note, sizeof(note));
}

/* Repeats the pings of this rank's check. Returns when to call again. */
INA_INLINE u64 ina_roll_tick(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_roll *roll = &control->roll;
	u64 span = ina_roll_span(flow);

	roll->checked = now < roll->until && now >= roll->since + span / 2;
	if (now >= roll->until)
		return INA_NEVER;
	if (now < roll->call_at)
		return roll->call_at;
	roll->call_at =
		now + ina_min(ina_control_gap(flow, span / 32, 8 * INA_US),
			      span / 16);
	ina_ranks_join(&control->owe_call, &roll->unanswered);
	if (roll->checked)
		ina_ranks_join(&control->owe_call, &roll->unreported);
	if (ina_ranks_empty(&control->late)) {
		control->owe_padded_call = roll->narrow;
		ina_ranks_drop(&control->owe_padded_call, &roll->unanswered);
	}
	return roll->call_at;
}

/* Makes @fault that of the path between ranks @a and @b. */
INA_INLINE void ina_fault_path(struct ina_fault *fault, u8 a, u8 b)
{
	ina_ranks_clear(&fault->ranks);
	ina_ranks_add(&fault->ranks, a);
	ina_ranks_add(&fault->ranks, b);
	fault->rank[0] = ina_min(a, b);
	fault->rank[1] = ina_max(a, b);
}

/* @fault names the ranks that have sent nothing. They may not be to blame. */
INA_INLINE void ina_roll_judge_silence(const struct ina_flow *flow,
				       struct ina_fault *fault)
{
	u32 silent = ina_ranks_count(&fault->ranks);
	u8 first = ina_ranks_first(&fault->ranks);

	if (silent > 1 && ina_ranks_within(&flow->others, &fault->ranks)) {
		fault->cause = INA_CAUSE_CUT_OFF;
		ina_ranks_clear(&fault->ranks);
		ina_ranks_add(&fault->ranks, flow->rank);
	} else if (silent == 1 && flow->control.roll.vouched &&
		   !ina_ranks_has(&flow->control.gone, first)) {
		ina_fault_path(fault, flow->rank, first);
	}
}

/* @fault names the ranks that no data comes from. Those that closed got all. */
INA_INLINE void ina_roll_judge_stall(const struct ina_flow *flow,
				     struct ina_fault *fault)
{
	u8 other = ina_ranks_count(&fault->ranks) == 1 ?
			   ina_ranks_first(&fault->ranks) :
			   flow->rank;

	if (ina_ranks_within(&fault->ranks, &flow->control.gone))
		ina_fault_path(fault, flow->rank, other);
}

/* Sets @fault's cause and ranks, if any rank has found a broken path. */
INA_INLINE bool ina_roll_judge_paths(const struct ina_flow *flow,
				     struct ina_fault *fault)
{
	struct ina_suspects suspects = flow->control.roll.suspects;
	struct ina_ranks peers;
	u32 broken = ina_roll_broken(flow, &peers);
	bool sure;

	ina_roll_weigh(&suspects, flow->rank, ina_roll_finding(flow));
	sure = suspects.weight % 2;
	if (broken > suspects.weight / 2) {
		fault->ranks = peers;
		sure = false;
		if (ina_ranks_count(&peers) == 1)
			ina_fault_path(fault, flow->rank,
				       ina_ranks_first(&peers));
	} else {
		broken = suspects.weight / 2;
		fault->ranks = suspects.ranks;
		if (!sure && ina_ranks_count(&suspects.ranks) == 2) {
			u8 first = ina_ranks_pop(&suspects.ranks);

			ina_fault_path(fault, first,
				       ina_ranks_first(&suspects.ranks));
		}
	}
	if (broken == INA_BREAK_ALL)
		fault->cause = sure ? INA_CAUSE_CUT_OFF : INA_CAUSE_SILENT;
	else
		fault->cause = broken == INA_BREAK_FULL ? INA_CAUSE_MTU :
							  INA_CAUSE_STALLED;
	return broken;
}

#endif /* INA_CORE_OWNER_CONNECTIVITY_H */
