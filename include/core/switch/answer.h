/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Floats at a switch. A slot holds a group's contributions unchanged, and adds them
 * in one pass when the last arrives. If the group is the whole job, the switch sends
 * the result to all ranks itself. Once one member has been passed on, the group
 * cannot be added here, and all members go on unchanged: a sum of part of a group is
 * never sent.
 */
#ifndef INA_CORE_SWITCH_ANSWER_H
#define INA_CORE_SWITCH_ANSWER_H

#include "nack.h"

/* Sends @result, which came from new_result(), and remembers it for later queries. */
INA_INLINE void ina_answer_publish(struct ina_switch *sw,
				   const struct ina_arrival *in,
				   const struct ina_packet *result, u32 size)
{
	struct ina_ranks neighbours;

	if (result->hdr.desc & INA_DESC_FLOAT)
		sw->kept[in->index] = (struct ina_kept){ result, size };
	ina_served_copies(in->job, &result->hdr, &neighbours);
	sw->ops->send_result(sw, in->job, &neighbours, result, size);
}

/* Adds the slot's packets and @in's, which is at @last, into @to. */
INA_INLINE bool ina_answer_add(struct ina_switch *sw,
			       const struct ina_arrival *in,
			       const struct ina_layout *layout,
			       struct ina_positions last, void *to)
{
	const struct ina_held *list = *ina_switch_held(sw, in->at.slot), *held;
	struct ina_operands *sum = &sw->operands;
	struct ina_positions whole = last;

	__builtin_prefetch(&sw->kept[in->index]);
	for (held = list; held; held = held->next) {
		if (held->layout != layout)
			return false;
		whole.first = ina_min(whole.first, held->positions.first);
		whole.count += held->positions.count;
		/*
		 * The entries of the next fragments probably follow this one in
		 * memory.
		 */
		__builtin_prefetch(held + 4);
	}
	ina_operands_begin(sum, layout, in->job->ranks, whole,
			   in->visit.hdr.desc, in->visit.len);
	ina_operands_put(sum, last, in->packet->payload);
	for (held = list; held; held = held->next)
		ina_operands_put(sum, held->positions, held->packet->payload);
	return whole.first + whole.count <= in->job->ranks &&
	       ina_operands_add(sum, to);
}

/* Adds the group that @in completes, and sends the sum up or the result to all. */
INA_INLINE void ina_answer_finish(struct ina_switch *sw, struct ina_arrival *in,
				  const struct ina_layout *layout,
				  struct ina_positions last)
{
	struct ina_served_job *job = in->job;
	struct ina_hdr hdr = in->at.slot->hdr;
	u32 len = in->visit.len, size = sizeof(hdr) + len;
	bool answers = ina_served_is_top(job) &&
		       INA_DESC_KIND(hdr.desc) == INA_KIND_ALLREDUCE &&
		       ina_ranks_empty(&job->tables.dedicated) &&
		       ina_ranks_count(&hdr.ranks) == job->ranks;
	struct ina_packet *sum = answers ? sw->ops->new_result(sw, job, size) :
					   in->packet;
	/* It fails only if the job's tables have changed under the slot. */
	bool added = ina_answer_add(sw, in, layout, last, sum->payload);

	ina_slot_free(&in->at);
	ina_switch_release(sw, in->at.slot);
	if (!added)
		return;
	ina_trace_close(in->at.trace, &hdr);
	ina_switch_nack_before(sw, job, &hdr);
	hdr.flags &= INA_F_VIA | INA_F_ECN | INA_F_COLLIDED;
	if (!answers) {
		ina_switch_forward(sw, job, sum, hdr, len,
				   ina_packet_digest(sum, len));
		return;
	}
	hdr.type = INA_PKT_RESULT;
	hdr.flags |= INA_F_MERGED | INA_F_ANSWERED;
	hdr.rank = hdr.reducer;
	/* List the two previous results, so that a rank can tell if one was lost. */
	hdr.ranks = (struct ina_ranks){ { job->answered } };
	job->answered = job->answered << 32 | hdr.seq;
	sum->hdr = hdr;
	sw->count.answered++;
	ina_answer_publish(sw, in, sum, ina_packet_set_check(sum, len));
}

INA_INLINE void ina_answer_place(struct ina_held *held,
				 struct ina_served_group group,
				 struct ina_positions positions)
{
	held->layout = group.layout;
	held->positions = positions;
}

/* Passes @in on unchanged, and records that no slot should wait for its group. */
INA_INLINE void ina_answer_pass(struct ina_switch *sw, struct ina_arrival *in,
				const struct ina_ranks *group)
{
	struct ina_trace *trace = in->at.trace;

	ina_trace_note(trace, &in->visit.hdr);
	if (ina_trace_is(trace, &in->visit.hdr) &&
	    ina_ranks_within(group, &trace->ranks))
		trace->open = false;
	ina_switch_relay(sw, in);
}

/* Handles a contribution whose slot already holds its fragment. */
INA_INLINE void ina_answer_join(struct ina_switch *sw, struct ina_arrival *in,
				struct ina_served_group group,
				struct ina_positions positions)
{
	struct ina_slot *slot = in->at.slot;
	struct ina_hdr *hdr = &in->visit.hdr;
	bool repeated = ina_ranks_within(&hdr->ranks, &slot->hdr.ranks);

	if (repeated && ina_slot_agrees(slot, &in->visit)) {
		sw->count.duplicates++;
		/* Its sender has given up waiting for the others. */
		if (hdr->flags & INA_F_REPEAT && hdr->flags & INA_F_BYPASS)
			ina_switch_flush(sw, slot, INA_F_REPEAT | INA_F_BYPASS);
		return;
	}
	if (!ina_slot_agrees(slot, &in->visit) ||
	    ina_ranks_overlap(&hdr->ranks, &slot->hdr.ranks) ||
	    !ina_ranks_within(&slot->hdr.ranks, group.ranks) ||
	    ina_ranks_overlap(&in->job->tables.absent, group.ranks) ||
	    (in->visit.awaited && !sw->room)) {
		sw->count.passed++;
		ina_switch_flush(sw, slot, 0);
		ina_answer_pass(sw, in, group.ranks);
		return;
	}
	ina_slot_enter(&in->at, &in->visit);
	if (in->visit.awaited)
		ina_answer_place(ina_switch_hold(sw, in), group, positions);
	else
		ina_answer_finish(sw, in, group.layout, positions);
}

/* Whether @in may begin a slot for @group, if it can get one. */
INA_INLINE bool ina_answer_may_claim(const struct ina_switch *sw,
				     const struct ina_arrival *in,
				     const struct ina_ranks *group)
{
	const struct ina_hdr *hdr = &in->visit.hdr;

	return in->visit.awaited && sw->room &&
	       !(hdr->flags & (INA_F_BYPASS | INA_F_REPEAT)) &&
	       !ina_trace_is(in->at.trace, hdr) &&
	       !ina_trace_lost(in->at.trace, hdr) &&
	       !ina_ranks_overlap(&in->job->tables.absent, group) &&
	       !ina_slot_overloaded(&in->at, in->visit.now);
}

INA_INLINE void ina_answer_ask_for_layout(struct ina_switch *sw,
					  const struct ina_arrival *in)
{
	struct ina_served_job *job = in->job;

	if (job->has_layout || job->tables.planned ||
	    in->visit.hdr.flags & INA_F_DOWN ||
	    in->visit.now - job->asked_at < INA_LAYOUT_GAP)
		return;
	job->asked_at = in->visit.now;
	sw->scratch.hdr = (struct ina_hdr){ .type = INA_PKT_LAYOUT,
					    .token = in->visit.hdr.token };
	ina_switch_send_scratch(sw, job, INA_SENDER, 0);
}

/* For a routable contribution of floats. */
INA_INLINE void ina_answer_contribution(struct ina_switch *sw,
					struct ina_arrival *in)
{
	struct ina_served_group group =
		ina_served_group(in->job, &in->visit.hdr);
	struct ina_hdr *hdr = &in->visit.hdr;
	struct ina_positions positions;
	struct ina_ranks awaited;
	bool joins;

	ina_slot_admit(&in->at, hdr);
	ina_answer_ask_for_layout(sw, in);
	if (hdr->flags & INA_F_DOWN) {
		sw->count.passed++;
		ina_switch_relay(sw, in);
		return;
	}
	ina_slot_mark_present(in->at.job, hdr);
	if (!group.layout || !ina_ranks_within(&hdr->ranks, group.ranks) ||
	    !ina_layout_find(group.layout, in->job->ranks, &hdr->ranks,
			     &positions)) {
		sw->count.passed++;
		ina_answer_pass(sw, in, group.ranks);
		return;
	}
	joins = ina_slot_holds(in->at.slot, hdr);
	awaited = *group.ranks;
	ina_ranks_drop(&awaited, &hdr->ranks);
	if (joins)
		ina_ranks_drop(&awaited, &in->at.slot->hdr.ranks);
	in->visit.awaited = ina_ranks_count(&awaited);
	if (joins) {
		ina_answer_join(sw, in, group, positions);
		return;
	}
	if (ina_answer_may_claim(sw, in, group.ranks))
		ina_slot_claim(&in->at, &in->visit);
	else
		sw->count.passed++;
	if (in->visit.op == INA_SLOT_KEEP)
		ina_answer_pass(sw, in, group.ranks);
	else
		ina_answer_place(ina_switch_occupy(sw, in), group, positions);
}

/*
 * Answers a query with the result that was sent, if that is still there. Only
 * the asker's own switch does: another would copy the answer to all below it.
 */
INA_INLINE bool ina_answer_again(struct ina_switch *sw,
				 const struct ina_arrival *in)
{
	const struct ina_kept *kept = &sw->kept[in->index];
	const struct ina_hdr *query = &in->visit.hdr;
	struct ina_hdr *hdr = &sw->scratch.hdr;

	if (!kept->packet || kept->packet->hdr.type != INA_PKT_RESULT ||
	    kept->packet->hdr.token != query->token ||
	    kept->packet->hdr.seq != query->seq ||
	    query->flags & (INA_F_DOWN | INA_F_VIA) ||
	    !ina_packet_intact(kept->packet, kept->size))
		return false;
	memcpy(&sw->scratch, kept->packet, kept->size);
	hdr->flags |= INA_F_REPEAT;
	hdr->ranks = (struct ina_ranks){ { query->desc } };
	ina_switch_send_scratch(sw, in->job, in->job->tables.back[query->rank],
				kept->size - sizeof(*hdr));
	return true;
}

/* Turns the query @hdr into a status that lists @ranks as not missing. */
INA_INLINE void ina_answer_status(struct ina_hdr *hdr,
				  const struct ina_ranks *ranks, u8 flags)
{
	hdr->type = INA_PKT_STATUS;
	hdr->flags = INA_F_VIA | INA_F_ORDERED | flags;
	hdr->ranks = *ranks;
}

/* For a routable query about floats. */
INA_INLINE void ina_answer_query(struct ina_switch *sw, struct ina_arrival *in)
{
	struct ina_served_group group =
		ina_served_group(in->job, &in->visit.hdr);
	struct ina_hdr *hdr = &in->visit.hdr;
	struct ina_ranks there = {};

	sw->count.queries++;
	if (!in->job->tables.planned && ina_answer_again(sw, in))
		return;
	hdr->flags |= INA_F_VIA;
	if (group.layout && ina_slot_holds(in->at.slot, hdr) &&
	    ina_ranks_has(group.ranks, hdr->rank)) {
		ina_for_each_word(i)
			there.word[i] = ~group.ranks->word[i] |
					in->at.slot->hdr.ranks.word[i];
		ina_answer_status(hdr, &there, 0);
	} else if (hdr->rank == hdr->reducer && ina_served_is_top(in->job)) {
		/* No later hop can answer the reducer, so list the ranks passed on. */
		if (ina_trace_is(in->at.trace, hdr))
			there = in->at.trace->ranks;
		ina_answer_status(hdr, &there, INA_F_PASSED);
	}
	ina_switch_relay(sw, in);
}

#endif /* INA_CORE_SWITCH_ANSWER_H */
