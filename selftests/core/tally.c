// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Counts from packets and the state that they meet, never from the scenario. */

#include "tally.h"

void tally_add(struct tally *sum, const struct tally *part)
{
	sum->runs += part->runs;
	sum->failed += part->failed;
	sum->results += part->results;
#define ADD(name, text) sum->name += part->name;
	TALLY(ADD)
}

static void at_reducer(struct tally *tally, struct ina_flow *flow,
		       const struct ina_hdr *hdr)
{
	const struct ina_entry *entry = ina_entry(flow, hdr->seq);

	if (ina_before(hdr->seq, flow->una - flow->terms.window)) {
		tally->too_old++;
	} else if (entry->state && ina_before(entry->seq, hdr->seq)) {
		tally->entry_reused++;
	} else if (ina_entry_state(entry, hdr->seq) == INA_ENTRY_PARTIAL &&
		   ina_ranks_overlap(&entry->ranks, &hdr->ranks)) {
		if (ina_ranks_within(&entry->ranks, &hdr->ranks) &&
		    !ina_ranks_within(&hdr->ranks, &entry->ranks))
			tally->superset++;
		else
			tally->entry_overlap++;
	}
}

static void at_host(struct tally *tally, struct ina_flow *flow,
		    const struct ina_hdr *hdr)
{
	if (hdr->token != flow->terms.token)
		return;
	if (hdr->type == INA_PKT_CONTRIBUTION) {
		at_reducer(tally, flow, hdr);
	} else if (hdr->type == INA_PKT_RESULT) {
		const struct ina_fragment *sent =
			ina_outstanding(flow, hdr->seq);

		tally->result_to_reducer += sent &&
					    sent->reducer == flow->rank &&
					    !(hdr->flags & INA_F_VIA);
		tally->shunned += !!(hdr->flags & INA_F_SHUNS);
	} else if (hdr->type == INA_PKT_STATUS) {
		tally->no_way += !!(hdr->flags & INA_F_NO_WAY);
	} else if (hdr->type == INA_PKT_PROBE) {
		const struct ina_endpoint *endpoint =
			ina_endpoint(flow, hdr->reducer);

		tally->taken_back += flow->count.endpoint_failures &&
				     endpoint->probing &&
				     ina_ranks_empty(&endpoint->reach) &&
				     ina_ranks_has(&hdr->ranks, flow->rank);
	}
}

static void at_switch(struct tally *tally, struct ina_switch *sw, u64 now,
		      const struct ina_hdr *hdr)
{
	struct ina_served_job *job = sw->ops->find(sw, hdr->token);
	const struct ina_slot *slot;
	u32 index;

	if (job && hdr->type == INA_PKT_RESULT)
		tally->went_direct += !!(hdr->flags & INA_F_REROUTED);
	if (!job || hdr->type != INA_PKT_CONTRIBUTION)
		return;
	tally->no_room += !sw->room;
	index = ina_trace_index(&job->tables, hdr, sw->slots,
				sw->traces_per_slot);
	slot = &sw->slot[index / sw->traces_per_slot];
	tally->trace_lost += ina_trace_lost(&sw->trace[index], hdr);
	if (ina_slot_holds(slot, hdr)) {
		tally->slot_was_zeros = !slot->len;
		tally->slot_overlap +=
			ina_ranks_overlap(&slot->hdr.ranks, &hdr->ranks);
		tally->if_freed =
			hdr->flags & INA_F_REPEAT ? &tally->slot_flushed : NULL;
	} else if (slot->hdr.type) {
		tally->if_freed = now - slot->touched_at > INA_SLOT_AGE ?
					  &tally->aged :
					  &tally->preempted;
	}
	tally->slot = slot;
	tally->occupant = slot->hdr;
}

void tally_arrival(struct tally *tally, struct sim *sim, u32 node,
		   const struct ina_hdr *hdr)
{
	struct sim_host *host = sim->node[node].host;

	tally->arrived = hdr->type;
	if (!host)
		at_switch(tally, &sim->node[node].endpoint->sw, sim->now, hdr);
	else if (host->host.memory && hdr->type == INA_PKT_HELLO)
		tally->welcome_again++;
	else if (host->host.memory)
		at_host(tally, &host->host.memory->flow, hdr);
}

void tally_step(struct tally *tally)
{
	if (tally->if_freed && !ina_slot_holds(tally->slot, &tally->occupant))
		++*tally->if_freed;
	tally->zeros_met += tally->slot_was_zeros && tally->slot->len &&
			    ina_slot_holds(tally->slot, &tally->occupant);
	tally->slot_was_zeros = false;
	tally->if_freed = NULL;
}

static void from_switch(struct tally *tally, const struct ina_hdr *hdr)
{
	tally->layout_asked += hdr->type == INA_PKT_LAYOUT && !hdr->shape;
	tally->answered_again += hdr->type == INA_PKT_RESULT &&
				 tally->arrived == INA_PKT_QUERY;
	tally->group_sum += hdr->type == INA_PKT_CONTRIBUTION &&
			    ina_is_ordered(hdr->shape) &&
			    ina_ranks_count(&hdr->ranks) > 1;
}

static void count_status(struct tally *tally, u8 flags, bool from_host)
{
	if (!from_host) {
		tally->nacked_by_switch += !!(flags & INA_F_MISSING);
		tally->slot_status += tally->arrived == INA_PKT_QUERY;
	} else if (flags & INA_F_MISSING) {
		tally->nacked_by_reducer++;
	} else if (flags & INA_F_DUPLICATE) {
		tally->told_duplicate++;
	} else if (flags & INA_F_MADE) {
		tally->told_made++;
	} else {
		tally->reducer_status++;
	}
}

void tally_departure(struct tally *tally, struct sim *sim, u32 from, u32 to,
		     const struct ina_hdr *hdr, u32 len)
{
	struct sim_host *host = sim->node[from].host;
	bool repeat = hdr->flags & INA_F_REPEAT, via = to >= sim->hosts;

	if (hdr->type == INA_PKT_STATUS)
		count_status(tally, hdr->flags, host);
	if (!host) {
		from_switch(tally, hdr);
	} else if (hdr->type == INA_PKT_CONTRIBUTION) {
		tally->in_blocks +=
			ina_message_of(&host->host.memory->flow, hdr->seq)
				->block > 1;
		tally->paced += host->host.memory->flow.pacer.mode ==
				INA_PACE_SHALLOW;
		tally->zeros += !len && INA_SHAPE_BYTES(hdr->shape) &&
				ina_sends_payload(hdr->shape, false);
		tally->pipelined += ina_is_pipelined(hdr->shape);
		tally->resent_via += repeat && via;
		tally->resent_direct += repeat && !via;
	} else if (hdr->type == INA_PKT_RESULT) {
		struct ina_flow *flow = &host->host.memory->flow;

		tally->kept_result += repeat;
		tally->result_in_place +=
			ina_entry_state(ina_entry(flow, hdr->seq), hdr->seq) !=
			INA_ENTRY_COMPLETE;
		tally->parting_result += repeat && host->closed;
		tally->forked += via && flow->forked;
	}
}

static void count_host(struct tally *tally, const struct sim_host *host)
{
	const struct ina_flow *flow = &host->host.memory->flow;
	const struct ina_counters *count = &flow->count;

	tally->results += host->received;
	tally->wrapped += !flow->rank && flow->una < flow->terms.first_seq;
	tally->timed_query += count->timeouts;
	tally->gap_query +=
		count->queries - ina_min(count->timeouts, count->queries);
	tally->resent_fast += count->resent_xdp;
	tally->unstaged += count->unstaged;
	tally->woken += count->wakeups;
	tally->bypassed += count->bypassed;
	tally->marked += count->ecn;
	tally->given_up += count->endpoint_failures;
	tally->reshared += count->share_changes;
	tally->malformed += count->malformed;
	tally->foreign += count->foreign;
}

void tally_run(struct tally *tally, struct sim *sim)
{
	struct ina_switch_counters switched = sim_switch_counters(sim);
	u32 ranks = sim->scenario.ranks;

	tally->runs++;
	tally->tiny += ranks <= 8;
	tally->small += ranks > 8 && ranks <= 32;
	tally->medium += ranks > 32 && ranks <= 64;
	tally->large += ranks > 64 && ranks < INA_RANKS_MAX;
	tally->largest += ranks == INA_RANKS_MAX;
	tally->lost += sim->lost;
	tally->overflowed += sim->drops;
	tally->duplicated += sim->duplicated;
	tally->reordered += sim->reordered;
	tally->corrupted += sim->corrupted;
	tally->restarted += sim->restarts;
	tally->lock_busy += sim->fast_misses;
	tally->sent_again += sim->sent_again;
	tally->answered += switched.answered;
	tally->collided += switched.collisions;
	tally->over_quota += switched.over_quota;
	tally->malformed += switched.malformed;
	for (u32 node = 0; node < sim->hosts; node++)
		if (sim->node[node].host->host.memory)
			count_host(tally, sim->node[node].host);
}

void tally_error(struct tally *tally, u32 cause)
{
#define COUNT(name, text) tally->name += cause == INA_CAUSE_##name;
	TALLY_ERRORS(COUNT)
}

static u32 print_line(const char *text, u64 count)
{
	printf("# %12llu  %s%s\n", count, text, count ? "" : " (never)");
	return !count;
}

u32 tally_print(const struct tally *tally)
{
	u32 never = 0;

#define SHOW(name, text) printf("# %12llu  %s\n", tally->name, text);
	puts("# runs with");
	TALLY_SIZES(SHOW)
#define PRINT(name, text) never += print_line(text, tally->name);
	puts("# faults");
	TALLY_FAULTS(PRINT)
	puts("# recoveries");
	TALLY_RECOVERIES(PRINT)
	puts("# ranks that got the right error after");
	TALLY_ERRORS(PRINT)
	printf("# %llu of %llu runs failed; %llu results were checked\n",
	       tally->failed, tally->runs, tally->results);
	return never;
}
