// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "survivors.h"

#include <stdlib.h>
#include <util/must.h>

#define WHEEL_MS 512 /* longer than any datagram takes */
#define PIECE_STEPS 3

struct datagram {
	u32 next; /* in its slot of the wheel, or among the free ones; 0: none */
	struct ina_members_msg msg;
	bool to_responder;
	u64 piece; /* 0: none */
};

struct rank {
	struct ina_liveness liveness;
	bool powered_off, rejects;
	u32 stopped_until, cut_until, call_at, tick_phase;
};

struct run {
	const struct sim_survival *scenario;
	struct sim_survivor *out;
	struct rank *rank;
	struct datagram *pool;
	u32 pooled, free, wheel[WHEEL_MS];
	unsigned short random[3];
	u32 now, steps;
	u32 injected; /* a bit for each disruption */
};

static u32 draw(struct run *run, u32 below)
{
	return nrand48(run->random) % below;
}

/* What @rank gives in @step of @view. */
static u64 piece_of(const struct ina_ranks *view, u8 rank, u16 step)
{
	if (step <= INA_STEP_CALLED || step == INA_STEP_BUILT)
		return 0;
	return (u64)ina_ranks_count(view) << 32 | step << 8 | rank;
}

static void enqueue(struct run *run, struct datagram datagram, u32 delay)
{
	u32 *slot = &run->wheel[(run->now + delay) % WHEEL_MS];
	u32 at = run->free ?: ++run->pooled;

	if (run->free)
		run->free = run->pool[at].next;
	else if (!(at & (at - 1)))
		run->pool = must(reallocarray(run->pool, 2 * (size_t)at,
					      sizeof(*run->pool)));
	datagram.next = *slot;
	run->pool[at] = datagram;
	*slot = at;
}

static bool is_cut(const struct run *run, u8 rank)
{
	return run->now < run->rank[rank].cut_until;
}

static void transmit(struct run *run, struct datagram datagram)
{
	u8 from = datagram.msg.from, to = datagram.msg.to;

	if (is_cut(run, from) != is_cut(run, to)) {
		if (datagram.msg.bounce ||
		    !run->rank[is_cut(run, to) ? to : from].rejects)
			return;
		datagram.msg.bounce = datagram.to_responder ?
					      INA_BOUNCE_EXISTS :
					      INA_BOUNCE_REFUSED;
	}
	if (draw(run, 100) < run->scenario->late_percent)
		enqueue(run, datagram, 1 + draw(run, WHEEL_MS - 1));
	if (draw(run, 100) >= run->scenario->loss_percent)
		enqueue(run, datagram, 1 + draw(run, 3));
}

static void send_msg(struct run *run, struct ina_members_msg msg,
		     bool with_piece, bool to_responder)
{
	struct datagram datagram = { .msg = msg, .to_responder = to_responder };

	run->out[msg.from].datagrams++;
	if (with_piece)
		datagram.piece = piece_of(&msg.view, msg.from, msg.step);
	if (ina_ranks_has(&run->scenario->responders, msg.from))
		datagram.msg.flags |= INA_MEMBERS_F_RESPONDER;
	transmit(run, datagram);
}

/* Sends all that rank @r has queued. Random loss models its death partway through. */
static void flush(struct run *run, u8 r)
{
	struct ina_members *members = &run->out[r].members;
	struct ina_members_msg msg;
	bool to_responder;

	while (ina_members_next(members, &msg))
		send_msg(run, msg, true, false);
	while (ina_liveness_next(&run->rank[r].liveness, members, &msg,
				 &to_responder))
		send_msg(run, msg, false, to_responder);
	if (ina_members_ended(members) && !run->out[r].ended_ms)
		run->out[r].ended_ms = run->now;
}

static bool is_running(const struct run *run, u8 r)
{
	return !run->out[r].killed && run->now >= run->rank[r].stopped_until;
}

static void take(struct run *run, const struct datagram *datagram)
{
	const struct ina_members_msg *msg = &datagram->msg;
	struct sim_survivor *out = &run->out[msg->to];
	struct ina_members *members = &out->members;
	u64 wanted = piece_of(&members->view, msg->from, members->step);
	struct ina_members_msg answer;
	bool with_piece;

	ina_liveness_hear(&run->rank[msg->to].liveness, msg);
	if (ina_members_take(members, msg,
			     !datagram->piece ==
				     !piece_of(&msg->view, 0, msg->step)))
		out->wrong_pieces += datagram->piece &&
				     datagram->piece != wanted;
	if (msg->flags & INA_MEMBERS_F_ASKS) {
		with_piece = ina_members_answer(members, msg, &answer);
		send_msg(run, answer, with_piece, false);
	}
	flush(run, msg->to);
}

static void deliver(struct run *run, struct datagram *datagram)
{
	struct ina_members_msg *msg = &datagram->msg;
	bool killed = run->out[msg->to].killed;
	bool icmp = killed &&
		    !ina_ranks_has(&run->scenario->icmp_filtered, msg->to);

	if (msg->bounce) {
		if (!is_running(run, msg->from))
			return;
		ina_liveness_take_bounce(&run->rank[msg->from].liveness,
					 &run->out[msg->from].members, msg->to,
					 msg->bounce);
		flush(run, msg->from);
	} else if (datagram->to_responder || icmp) {
		enum ina_bounce bounce = killed ? INA_BOUNCE_ENDED :
						  INA_BOUNCE_EXISTS;

		if (!datagram->to_responder)
			bounce = INA_BOUNCE_REFUSED;
		if (!run->rank[msg->to].powered_off &&
		    ina_members_bounce(msg, sizeof(*msg), bounce))
			transmit(run, *datagram);
	} else if (is_running(run, msg->to)) {
		take(run, datagram);
	}
}

static void inject(struct run *run, const struct sim_disruption *disruption)
{
	struct rank *rank = &run->rank[disruption->rank];

	if (disruption->failure == SIM_STOP)
		rank->stopped_until = run->now + disruption->span_ms;
	else if (disruption->failure == SIM_CUT ||
		 disruption->failure == SIM_REJECT)
		rank->cut_until = run->now + disruption->span_ms;
	else
		run->out[disruption->rank].killed = true;
	rank->powered_off |= disruption->failure == SIM_POWER_OFF;
	rank->rejects |= disruption->failure == SIM_REJECT;
}

static void inject_due(struct run *run)
{
	for (u32 i = 0; i < run->scenario->disruptions; i++) {
		const struct sim_disruption *disruption =
			&run->scenario->disruption[i];

		if (run->injected >> i & 1 ||
		    run->steps < disruption->after_steps)
			continue;
		run->injected |= 1U << i;
		inject(run, disruption);
	}
}

/* The application's thread, in ina_shrink() or on its way there. */
static void call(struct run *run, u8 r)
{
	struct ina_members *members = &run->out[r].members;

	if (members->state == INA_MEMBERS_RUNNING && run->out[r].failed_ms &&
	    run->now >= run->rank[r].call_at)
		ina_members_shrink(members);
	else if (!ina_members_passed(members) || draw(run, 2))
		return;
	else if (members->step == INA_STEP_CALLED + PIECE_STEPS)
		ina_members_enter(members, INA_STEP_BUILT);
	else
		ina_members_enter(members, members->step + 1);
	flush(run, r);
	run->steps++;
	inject_due(run);
}

static void tick(struct run *run, u8 r)
{
	struct sim_survivor *out = &run->out[r];
	struct rank *rank = &run->rank[r];

	if (out->failed_ms && out->members.state == INA_MEMBERS_RUNNING)
		return;
	ina_liveness_tick(&rank->liveness, &out->members);
	flush(run, r);
	/* The job fails on a liveness fault, or else on the flow's own time-out. */
	if (out->failed_ms ||
	    (!ina_liveness_fault(&rank->liveness, &out->members, &out->fault) &&
	     rank->liveness.ticks * INA_PROBE_TICK_MS <
		     run->scenario->timeout_ms))
		return;
	out->failed_ms = run->now;
	rank->call_at =
		run->now + draw(run, run->scenario->slowest_call_ms + 1);
}

/* One millisecond. True if all have ended. */
static bool step(struct run *run)
{
	u32 *slot = &run->wheel[++run->now % WHEEL_MS];
	bool ended = true;

	while (*slot) {
		struct datagram datagram = run->pool[*slot];

		run->pool[*slot].next = run->free;
		run->free = *slot;
		*slot = datagram.next;
		deliver(run, &datagram);
	}
	for (u32 r = 0; r < run->scenario->ranks; r++) {
		if (is_running(run, r) &&
		    run->now % INA_PROBE_TICK_MS == run->rank[r].tick_phase)
			tick(run, r);
		if (is_running(run, r))
			call(run, r);
		ended &= run->out[r].killed || run->out[r].ended_ms;
	}
	return ended;
}

bool sim_survive(const struct sim_survival *scenario, u32 span_ms,
		 struct sim_survivor *out)
{
	struct run run = {
		.scenario = scenario,
		.out = out,
		.rank = must_alloc(scenario->ranks, sizeof(*run.rank)),
		.random = { 1, scenario->seed, scenario->seed >> 16 }
	};
	bool ended = false;

	for (u32 r = 0; r < scenario->ranks; r++) {
		struct ina_liveness *liveness = &run.rank[r].liveness;

		out[r] = (struct sim_survivor){};
		ina_members_init(&out[r].members, r, scenario->ranks);
		liveness->timeout_ms = scenario->timeout_ms;
		liveness->host_timeout_ms = scenario->host_timeout_ms;
		liveness->responders = scenario->responders;
		run.rank[r].tick_phase = draw(&run, INA_PROBE_TICK_MS);
	}
	inject_due(&run);
	while (!ended && run.now < span_ms)
		ended = step(&run);
	free(run.pool);
	free(run.rank);
	return ended;
}
