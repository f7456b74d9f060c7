// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Counts from packets and the state that they meet, never from the scenario. */

#include "coverage.h"

void coverage_add(struct coverage *sum, const struct coverage *part)
{
	sum->runs += part->runs;
	sum->failed += part->failed;
	sum->results += part->results;
#define ADD(name, text) sum->name += part->name;
	COVERAGE(ADD)
}

static void at_reducer(struct coverage *coverage, struct ina_flow *flow,
		       const struct ina_hdr *hdr)
{
	const struct ina_entry *entry = ina_entry(flow, hdr->seq);

	if (ina_before(hdr->seq, flow->una - flow->params.window)) {
		coverage->too_old++;
	} else if (entry->state && ina_before(entry->seq, hdr->seq)) {
		coverage->entry_reused++;
	} else if (ina_entry_state(entry, hdr->seq) == INA_ENTRY_PARTIAL &&
		   ina_ranks_overlap(&entry->ranks, &hdr->ranks)) {
		if (ina_ranks_within(&entry->ranks, &hdr->ranks) &&
		    !ina_ranks_within(&hdr->ranks, &entry->ranks))
			coverage->superset++;
		else
			coverage->entry_overlap++;
	}
}

static void at_host(struct coverage *coverage, struct ina_flow *flow,
		    const struct ina_hdr *hdr)
{
	if (hdr->token != flow->params.token)
		return;
	if (hdr->type == INA_PKT_CONTRIBUTION) {
		at_reducer(coverage, flow, hdr);
	} else if (hdr->type == INA_PKT_RESULT) {
		const struct ina_fragment *sent =
			ina_outstanding(flow, hdr->seq);

		coverage->result_to_reducer += sent &&
					       sent->reducer == flow->rank &&
					       !(hdr->flags & INA_F_VIA);
		coverage->marked_down += !!(hdr->flags & INA_F_ENDPOINT_DOWN);
	} else if (hdr->type == INA_PKT_STATUS) {
		coverage->no_way += !!(hdr->flags & INA_F_NO_WAY);
	} else if (hdr->type == INA_PKT_PROBE) {
		const struct ina_endpoint *endpoint =
			ina_endpoint(flow, hdr->reducer);

		coverage->taken_back += flow->count.endpoint_failures &&
					endpoint->probing &&
					ina_ranks_empty(&endpoint->reach) &&
					ina_ranks_has(&hdr->ranks, flow->rank);
	}
}

static void at_switch(struct coverage *coverage, struct ina_switch *sw, u64 now,
		      const struct ina_hdr *hdr)
{
	struct ina_served_job *job = sw->ops->find(sw, hdr->token);
	const struct ina_slot *slot;
	u32 index;

	if (job && hdr->type == INA_PKT_RESULT)
		coverage->went_direct += !!(hdr->flags & INA_F_REROUTED);
	if (!job || hdr->type != INA_PKT_CONTRIBUTION)
		return;
	coverage->no_room += !sw->room;
	index = ina_trace_index(&job->tables, hdr, sw->slots,
				sw->traces_per_slot);
	slot = &sw->slot[index / sw->traces_per_slot];
	coverage->trace_lost += ina_trace_lost(&sw->trace[index], hdr);
	if (ina_slot_holds(slot, hdr)) {
		coverage->slot_was_zeros = !slot->len;
		coverage->slot_overlap +=
			ina_ranks_overlap(&slot->hdr.ranks, &hdr->ranks);
		coverage->if_freed = hdr->flags & INA_F_REPEAT ?
					     &coverage->slot_flushed :
					     NULL;
	} else if (slot->hdr.type) {
		coverage->if_freed = now - slot->touched_at > INA_SLOT_AGE ?
					     &coverage->aged :
					     &coverage->preempted;
	}
	coverage->slot = slot;
	coverage->occupant = slot->hdr;
}

void coverage_arrival(struct coverage *coverage, struct sim *sim, u32 node,
		      const struct ina_hdr *hdr)
{
	struct sim_host *host = sim->node[node].host;

	coverage->arrived = hdr->type;
	if (!host)
		at_switch(coverage, &sim->node[node].endpoint->sw, sim->now,
			  hdr);
	else if (host->host.memory && hdr->type == INA_PKT_HELLO)
		coverage->welcome_again++;
	else if (host->host.memory)
		at_host(coverage, &host->host.memory->flow, hdr);
}

void coverage_step(struct coverage *coverage)
{
	if (coverage->if_freed &&
	    !ina_slot_holds(coverage->slot, &coverage->occupant))
		++*coverage->if_freed;
	coverage->zeros_met +=
		coverage->slot_was_zeros && coverage->slot->len &&
		ina_slot_holds(coverage->slot, &coverage->occupant);
	coverage->slot_was_zeros = false;
	coverage->if_freed = NULL;
}

static void from_switch(struct coverage *coverage, const struct ina_hdr *hdr)
{
	coverage->layout_asked += hdr->type == INA_PKT_LAYOUT && !hdr->desc;
	coverage->answered_again += hdr->type == INA_PKT_RESULT &&
				    coverage->arrived == INA_PKT_QUERY;
	coverage->group_sum += hdr->type == INA_PKT_CONTRIBUTION &&
			       ina_is_ordered(hdr->desc) &&
			       ina_ranks_count(&hdr->ranks) > 1;
}

static void count_status(struct coverage *coverage, u8 flags, bool from_host)
{
	if (!from_host) {
		coverage->nacked_by_switch += !!(flags & INA_F_MISSING);
		coverage->slot_status += coverage->arrived == INA_PKT_QUERY;
	} else if (flags & INA_F_MISSING) {
		coverage->nacked_by_reducer++;
	} else if (flags & INA_F_DUPLICATE) {
		coverage->told_duplicate++;
	} else if (flags & INA_F_MADE) {
		coverage->told_made++;
	} else {
		coverage->reducer_status++;
	}
}

void coverage_departure(struct coverage *coverage, struct sim *sim, u32 from,
			u32 to, const struct ina_hdr *hdr, u32 len)
{
	struct sim_host *host = sim->node[from].host;
	bool repeat = hdr->flags & INA_F_REPEAT, via = to >= sim->hosts;

	if (hdr->type == INA_PKT_STATUS)
		count_status(coverage, hdr->flags, host);
	if (!host) {
		from_switch(coverage, hdr);
	} else if (hdr->type == INA_PKT_CONTRIBUTION) {
		coverage->in_blocks +=
			ina_message_of(&host->host.memory->flow, hdr->seq)
				->block > 1;
		coverage->paced += host->host.memory->flow.pacer.mode ==
				   INA_PACE_SHALLOW;
		coverage->zeros += !len && INA_DESC_BYTES(hdr->desc) &&
				   ina_sends_payload(hdr->desc, false);
		coverage->pipelined += ina_is_pipelined(hdr->desc);
		coverage->resent_via += repeat && via;
		coverage->resent_direct += repeat && !via;
	} else if (hdr->type == INA_PKT_RESULT) {
		struct ina_flow *flow = &host->host.memory->flow;

		coverage->kept_result += repeat;
		coverage->result_in_place +=
			ina_entry_state(ina_entry(flow, hdr->seq), hdr->seq) !=
			INA_ENTRY_COMPLETE;
		coverage->parting_result += repeat && host->closed;
		coverage->forked += via && flow->forked;
	}
}

static void count_host(struct coverage *coverage, const struct sim_host *host)
{
	const struct ina_flow *flow = &host->host.memory->flow;
	const struct ina_counters *count = &flow->count;

	coverage->results += host->received;
	coverage->wrapped += !flow->rank && flow->una < flow->params.first_seq;
	coverage->timed_query += count->timeouts;
	coverage->gap_query +=
		count->queries - ina_min(count->timeouts, count->queries);
	coverage->resent_fast += count->resent_xdp;
	coverage->unstaged += count->unstaged;
	coverage->woken += count->wakeups;
	coverage->bypassed += count->bypassed;
	coverage->marked += count->ecn;
	coverage->given_up += count->endpoint_failures;
	coverage->reshared += count->share_changes;
	coverage->malformed += count->malformed;
	coverage->foreign += count->foreign;
}

void coverage_run(struct coverage *coverage, struct sim *sim)
{
	struct ina_switch_counters switched = sim_switch_counters(sim);
	u32 ranks = sim->scenario.ranks;

	coverage->runs++;
	coverage->tiny += ranks <= 8;
	coverage->small += ranks > 8 && ranks <= 32;
	coverage->medium += ranks > 32 && ranks <= 64;
	coverage->large += ranks > 64 && ranks < INA_RANKS_MAX;
	coverage->largest += ranks == INA_RANKS_MAX;
	coverage->lost += sim->lost;
	coverage->overflowed += sim->drops;
	coverage->duplicated += sim->duplicated;
	coverage->reordered += sim->reordered;
	coverage->corrupted += sim->corrupted;
	coverage->restarted += sim->restarts;
	coverage->lock_busy += sim->fast_misses;
	coverage->sent_again += sim->sent_again;
	coverage->answered += switched.answered;
	coverage->collided += switched.collisions;
	coverage->over_quota += switched.over_quota;
	coverage->malformed += switched.malformed;
	for (u32 node = 0; node < sim->hosts; node++)
		if (sim->node[node].host->host.memory)
			count_host(coverage, sim->node[node].host);
}

void coverage_error(struct coverage *coverage, u32 cause)
{
#define COUNT(name, text) coverage->name += cause == INA_CAUSE_##name;
	COVERAGE_ERRORS(COUNT)
}

static u32 print_line(const char *text, u64 count)
{
	printf("# %12llu  %s%s\n", count, text, count ? "" : " (never)");
	return !count;
}

u32 coverage_print(const struct coverage *coverage)
{
	u32 never = 0;

#define SHOW(name, text) printf("# %12llu  %s\n", coverage->name, text);
	puts("# runs with");
	COVERAGE_SIZES(SHOW)
#define PRINT(name, text) never += print_line(text, coverage->name);
	puts("# faults");
	COVERAGE_FAULTS(PRINT)
	puts("# recoveries");
	COVERAGE_RECOVERIES(PRINT)
	puts("# ranks that got the right error after");
	COVERAGE_ERRORS(PRINT)
	printf("# %llu of %llu runs failed; %llu results were checked\n",
	       coverage->failed, coverage->runs, coverage->results);
	return never;
}
