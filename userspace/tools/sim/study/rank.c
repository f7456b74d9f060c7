// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A rank in a study. Its flow is open from the start, it answers at once, and
 * it ignores the work on payloads that the core asks for. Only as a reducer of
 * floats does it stage and add, and all of those are zeros.
 */

#include <stdlib.h>

#include <tools/sim/cluster/join.h>
#include <tools/sim/cluster/memory.h>
#include <tools/sim/cluster/overrides.h>
#include <tools/sim/net/events.h>
#include <tools/sim/net/network.h>
#include <util/must.h>

#include "rank.h"
#include "training.h"

static void run(struct sim *sim, u32 node, bool tick);

static void take_timer(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_rank *rank = sim->node[node].rank;

	if (sim->now < rank->armed_at)
		return;
	rank->armed_at = INA_NEVER;
	run(sim, node, false);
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

	/* Prefetch the reducer's entry, to spare the simulator a cache miss later. */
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

static void advance(struct sim_rank *rank, u64 now)
{
	struct ina_move move;

	do {
		while (ina_transfer_advance(rank->flow, now, &move))
			;
	} while (rank->owner && ina_stage_catch_up(rank->owner, now));
}

/* Paces a straggler at its rate, so that its packets wait in no queue. */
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

static void tick_flow(struct sim *sim, u32 node)
{
	struct ina_flow *flow = sim->node[node].rank->flow;
	struct ina_out out;

	ina_flow_clear_events(flow);
	ina_flow_tick(flow, ina_overhead(true), sim->now);
	if (flow->state != INA_STATE_OPEN)
		sim->running = 0;
	while (ina_control_next(flow, &out))
		transmit(sim, node, &out);
}

static void end_iteration(struct sim *sim, u32 node, struct sim_packet *packet)
{
	if (sim_training_next(sim, node))
		run(sim, node, false);
}

/* Runs the application. Returns true if it has posted a message. */
static bool train(struct sim *sim, u32 node)
{
	bool posted = sim_train(sim, node);

	if (sim_training_has_all(sim, node))
		sim_schedule(sim, sim->node[node].rank->end_at, end_iteration,
			     node, NULL);
	return posted;
}

static void run(struct sim *sim, u32 node, bool tick)
{
	struct sim_rank *rank = sim->node[node].rank;
	struct ina_flow *flow = rank->flow;
	u64 paced_at = INA_NEVER;
	struct ina_out out;

	for (;;) {
		advance(rank, sim->now);
		if ((flow->messages_taken != flow->messages_done ||
		     (sim->now >= rank->post_at && !rank->ring_full)) &&
		    train(sim, node)) {
			tick = true;
			continue;
		}
		if (tick || flow->events_pending ||
		    sim->now >= flow->timer_at ||
		    ina_transfer_timer_late(flow, sim->now))
			tick_flow(sim, node);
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

static void receive(struct sim *sim, u32 node, struct sim_packet *packet)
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

void sim_rank_new(struct sim *sim, u32 node)
{
	struct sim_rank *rank = must_alloc(1, sizeof(*rank));

	sim->node[node].rank = rank;
	sim->node[node].receive = receive;
	rank->armed_at = INA_NEVER;
	if (sim->study->floats) {
		rank->owner = sim_force_owner(sim, node);
		rank->flow = &rank->owner->memory->flow;
	} else {
		rank->flow = must_alloc(1, sizeof(*rank->flow));
		sim_force_open(sim, node, rank->flow);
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
