// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A rank in a study. Its flow is open from the start, it answers at once, and
 * it ignores the work on payloads that the core asks for. Only as a reducer of
 * floats does it stage and add, and all of those are zeros.
 */

#include <stdlib.h>

#include "world.h"

static void take_timer(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_rank *rank = sim->node[node].rank;

	if (sim->now < rank->armed_at)
		return;
	rank->armed_at = INA_NEVER;
	sim_rank_run(sim, node);
}

static void arm(struct sim *sim, u32 node, u64 at)
{
	struct sim_rank *rank = sim->node[node].rank;

	if (at >= rank->armed_at)
		return;
	rank->armed_at = at;
	sim_schedule(sim, at, take_timer, node, NULL);
}

static void transmit(struct sim *sim, u32 node, const struct ina_out *out)
{
	u32 first = node - sim->node[node].rank->flow->rank;

	/* A cache miss now costs no time, and at the reducer it would. */
	if (out->hdr.type == INA_PKT_CONTRIBUTION) {
		struct ina_flow *reducer =
			sim->node[first + out->rank].rank->flow;

		__builtin_prefetch(ina_entry(reducer, out->hdr.seq));
		__builtin_prefetch(&ina_entry(reducer, out->hdr.seq)->flags);
	}
	sim_send_header(sim, node,
			out->way ? sim_way(sim, node, out->way) :
				   first + out->rank,
			&out->hdr, out->len);
}

static void settle(struct sim_rank *rank, u64 now)
{
	struct ina_move move;

	do {
		while (ina_transfer_settle(rank->flow, now, &move))
			;
	} while (rank->owner && ina_stage_catch_up(rank->owner, now));
}

/* A straggler keeps its packets back, so that they wait in no queue. */
static bool may_send(struct sim *sim, u32 node, const struct ina_out *out)
{
	struct sim_rank *rank = sim->node[node].rank;

	if (!rank->byte_time)
		return true;
	if (rank->send_at >= sim->now + 1) {
		arm(sim, node, rank->send_at);
		return false;
	}
	if (rank->send_at < sim->now)
		rank->send_at = sim->now;
	rank->send_at +=
		rank->byte_time * sim_wire_bytes(sizeof(out->hdr) + out->len);
	return true;
}

static void look_around(struct sim *sim, u32 node)
{
	struct ina_flow *flow = sim->node[node].rank->flow;
	struct ina_out out;

	flow->news = false;
	ina_flow_tick(flow, ina_overhead(true), sim->now);
	if (flow->state != INA_STATE_OPEN)
		sim->running = 0;
	while (ina_control_next(flow, &out))
		transmit(sim, node, &out);
}

static void run(struct sim *sim, u32 node, bool tick)
{
	struct sim_rank *rank = sim->node[node].rank;
	struct ina_flow *flow = rank->flow;
	u64 paced_at = INA_NEVER;
	struct ina_out out;

	for (;;) {
		settle(rank, sim->now);
		if ((flow->messages_taken != flow->messages_done ||
		     (sim->now >= rank->post_at && !rank->ring_full)) &&
		    sim_train(sim, node)) {
			tick = true;
			continue;
		}
		if (tick || flow->news || sim->now >= flow->timer_at ||
		    ina_transfer_timer_late(flow, sim->now))
			look_around(sim, node);
		tick = false;
		if (!ina_transfer_peek_paced(flow, &out, sim->now, &paced_at) ||
		    !may_send(sim, node, &out))
			break;
		ina_transfer_commit(flow, &out, false, sim->now);
		transmit(sim, node, &out);
	}
	arm(sim, node, ina_min(flow->timer_at, paced_at));
	if (rank->post_at > sim->now)
		arm(sim, node, rank->post_at);
}

void sim_rank_run(struct sim *sim, u32 node)
{
	run(sim, node, false);
}

void sim_rank_take(struct sim *sim, u32 node, struct sim_packet *packet)
{
	static const u8 zeros[INA_PAYLOAD_MAX];
	struct ina_flow *flow = sim->node[node].rank->flow;
	struct ina_hdr *hdr = &packet->data.hdr;
	u32 len = packet->size - sizeof(*hdr);
	struct ina_move move;
	bool tick = true;

	if (ina_is_transfer(hdr->type)) {
		hdr->flags |= packet->ce ? INA_F_ECN : 0;
		if (ina_transfer_takes(hdr))
			ina_transfer_take(flow, hdr, len, sim->now, &move);
		else
			ina_stage_take(sim->node[node].rank->owner, hdr, zeros,
				       len, sim->now);
		tick = ina_transfer_timer_late(flow, sim->now);
	} else if (hdr->type == INA_PKT_PROBE || hdr->type == INA_PKT_PING) {
		ina_control_take(flow, &packet->data, len, sim->now);
	} else {
		tick = false;
	}
	sim_packet_free(sim, packet);
	run(sim, node, tick);
}

static void open_flow(struct sim *sim, u32 node, struct ina_flow *flow)
{
	const struct sim_scenario *scenario = &sim->scenario;
	const struct sim_job *job = &sim->job[sim->node[node].job];
	struct ina_terms terms = { .token = job->token,
				   .first_seq = sim_mix(job->token) };
	u8 route[INA_COLUMNS_MAX];
	u32 endpoints;

	ina_terms_make(&terms, job->ranks, job->dedicated,
		       ina_payload_for_mtu(scenario->mtu, true));
	ina_flow_init(flow, &terms, &scenario->tune, node - job->first,
		      scenario->tune.ring_bytes, sim->now);
	sim_policy_flow(sim, flow);
	flow->state = INA_STATE_OPEN;
	flow->control = (struct ina_control){};
	endpoints = sim_routes(sim, flow, route);
	ina_route_set(flow, endpoints, 0, route);
	for (u32 way = 1; way <= endpoints; way++)
		ina_endpoint(flow, way)->reach = flow->others;
}

static struct ina_host *new_owner(const struct sim *sim, u32 node)
{
	const struct sim_job *job = &sim->job[sim->node[node].job];
	struct ina_host *owner = sim_alloc(1, sizeof(*owner));

	owner->memory = sim_memory_get(node);
	ina_layout_make(&owner->layout, job->labels,
			job->ranks - job->dedicated);
	owner->has_layout = true;
	return owner;
}

void sim_rank_new(struct sim *sim, u32 node)
{
	struct sim_rank *rank = sim_alloc(1, sizeof(*rank));

	sim->node[node].rank = rank;
	rank->armed_at = INA_NEVER;
	rank->owner = sim->study->floats ? new_owner(sim, node) : NULL;
	rank->flow = rank->owner ? &rank->owner->memory->flow :
				   sim_alloc(1, sizeof(*rank->flow));
	open_flow(sim, node, rank->flow);
	if (rank->owner) {
		rank->owner->hs.terms = rank->flow->terms;
		rank->owner->hs.rank = rank->flow->rank;
		rank->owner->ring_bytes = rank->flow->ring_bytes;
	}
	sim_training_begin(sim, node);
	arm(sim, node, rank->post_at);
}

void sim_rank_free(struct sim_rank *rank)
{
	if (rank->owner)
		sim_memory_put(rank->owner->memory);
	else
		free(rank->flow);
	free(rank->owner);
	free(rank);
}
