// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Liveness probes and their verdicts; see liveness.h. */

#include <core/members/liveness.h>

void ina_liveness_hear(struct ina_liveness *l,
		       const struct ina_members_msg *msg)
{
	l->probed += !!(msg->flags & INA_MEMBERS_F_ASKS);
	l->silent_ms[msg->from] = 0;
	l->host_silent_ms[msg->from] = 0;
	l->asked_why[msg->from] = 0;
	ina_ranks_remove(&l->closed, msg->from);
	ina_ranks_remove(&l->responders, msg->from);
	if (msg->flags & INA_MEMBERS_F_RESPONDER)
		ina_ranks_add(&l->responders, msg->from);
}

void ina_liveness_take_bounce(struct ina_liveness *l, struct ina_members *m,
			      u8 rank, enum ina_bounce bounce)
{
	struct ina_ranks one = {};

	l->host_silent_ms[rank] = 0;
	ina_ranks_add(&one, rank);
	if (bounce == INA_BOUNCE_REFUSED && ina_ranks_has(&l->responders, rank))
		ina_ranks_add(&l->closed, rank);
	else if (bounce != INA_BOUNCE_EXISTS)
		ina_members_lose(m, &one, true);
}

void ina_liveness_progress(struct ina_liveness *l)
{
	if (!l->ticks)
		return;
	l->ticks = 0;
	memset(l->silent_ms, 0, sizeof(l->silent_ms));
	memset(l->host_silent_ms, 0, sizeof(l->host_silent_ms));
}

/* Adds @rank to @lost if it has been silent for too long. */
static void ina_liveness_check_rank(struct ina_liveness *l,
				    struct ina_members *m, u8 rank,
				    struct ina_ranks *lost)
{
	bool responder = ina_ranks_has(&l->responders, rank);
	u32 silent = l->silent_ms[rank];

	/* A closed port alone is no proof: a rank in a new job still answers probes. */
	if (ina_ranks_has(&l->closed, rank) && !responder &&
	    silent >= 2 * INA_PROBE_TICK_MS) {
		ina_ranks_add(&m->dead, rank);
		ina_ranks_add(lost, rank);
	}
	if (l->asked_why[rank] >= INA_REFUSED_PROBES) {
		ina_ranks_add(&m->refused, rank);
		ina_ranks_add(lost, rank);
	}
	if ((responder && l->host_silent_ms[rank] >= l->host_timeout_ms) ||
	    (m->state == INA_MEMBERS_SHRINKING && silent >= l->timeout_ms))
		ina_ranks_add(lost, rank);
}

/* Picks up to @most of @ranks in rotation, after rank @self + *@turn. */
static struct ina_ranks ina_liveness_turn(const struct ina_ranks *ranks,
					  u8 self, u8 *turn, u32 most)
{
	struct ina_ranks chosen = {};

	for (u32 i = 0; i < INA_RANKS_MAX && most; i++) {
		u8 rank = self + ++*turn;

		if (!ina_ranks_has(ranks, rank))
			continue;
		ina_ranks_add(&chosen, rank);
		most--;
	}
	return chosen;
}

/* Probes some of @suspects again, and the responders of those that are silent. */
static void ina_liveness_follow_up(struct ina_liveness *l, u8 self,
				   const struct ina_ranks *suspects)
{
	u32 turns = (ina_ranks_count(suspects) + INA_FOLLOW_UP_PROBES - 1) /
		    INA_FOLLOW_UP_PROBES;
	struct ina_ranks chosen = ina_liveness_turn(
		suspects, self, &l->followed, INA_FOLLOW_UP_PROBES);

	ina_ranks_join(&l->owed, &chosen);
	ina_ranks_keep(&chosen, &l->responders);
	while (!ina_ranks_empty(&chosen)) {
		u8 rank = ina_ranks_pop(&chosen);

		if (!l->silent_ms[rank])
			continue;
		ina_ranks_add(&l->owed_responder, rank);
		l->asked_why[rank] += ina_ranks_has(&l->closed, rank);
		l->host_silent_ms[rank] += ina_min(turns * INA_PROBE_TICK_MS,
						   INA_RESPONDER_GAP_MAX_MS);
	}
}

/* Chooses this tick's probes. A rank is silent from its first until it answers. */
static void ina_liveness_probe(struct ina_liveness *l,
			       const struct ina_members *m,
			       struct ina_ranks others)
{
	struct ina_ranks suspects = l->closed;

	ina_ranks_join(&suspects, &m->awaited);
	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++)
		if (l->silent_ms[rank])
			ina_ranks_add(&suspects, rank);
	ina_ranks_keep(&suspects, &others);
	l->owed = ina_liveness_turn(&others, m->rank, &l->swept,
				    ina_max(INA_SWEEP_PROBES / (1 + l->probed),
					    1));
	l->probed = 0;
	ina_liveness_follow_up(l, m->rank, &suspects);
	while (!ina_ranks_empty(&others)) {
		u8 rank = ina_ranks_pop(&others);
		u64 silent = l->silent_ms[rank];

		if (silent || ina_ranks_has(&l->owed, rank))
			l->silent_ms[rank] =
				ina_min(silent + INA_PROBE_TICK_MS, ~0U);
	}
}

/*
 * The ranks to remove when a step has timed out. Prefers the silent ones, since a
 * member that answers may only be waiting for one of those.
 */
static struct ina_ranks ina_liveness_timed_out(const struct ina_liveness *l,
					       const struct ina_members *m)
{
	struct ina_ranks members = m->view, silent = {};

	while (!ina_ranks_empty(&members)) {
		u8 rank = ina_ranks_pop(&members);

		if (l->silent_ms[rank] > l->timeout_ms / 2 + INA_PROBE_TICK_MS)
			ina_ranks_add(&silent, rank);
	}
	return ina_ranks_empty(&silent) ? m->awaited : silent;
}

void ina_liveness_tick(struct ina_liveness *l, struct ina_members *m)
{
	struct ina_ranks others = m->view, lost = {};

	l->ticks++;
	if (ina_members_ended(m))
		return;
	ina_ranks_remove(&others, m->rank);
	for (struct ina_ranks rest = others; !ina_ranks_empty(&rest);)
		ina_liveness_check_rank(l, m, ina_ranks_pop(&rest), &lost);
	ina_liveness_probe(l, m, others);
	if (m->state == INA_MEMBERS_SHRINKING && !ina_members_passed(m)) {
		if (ina_ranks_empty(&lost) && m->waited_ms >= l->timeout_ms)
			lost = ina_liveness_timed_out(l, m);
		m->waited_ms += INA_PROBE_TICK_MS;
	}
	ina_members_lose(m, &lost, false);
}

bool ina_liveness_next(struct ina_liveness *l, const struct ina_members *m,
		       struct ina_members_msg *msg, bool *responder)
{
	struct ina_ranks *owed;

	*responder = ina_ranks_empty(&l->owed);
	owed = *responder ? &l->owed_responder : &l->owed;
	if (ina_ranks_empty(owed))
		return false;
	*msg = ina_members_describe(m, ina_ranks_pop(owed));
	msg->flags |= INA_MEMBERS_F_ASKS;
	return true;
}

bool ina_liveness_fault(const struct ina_liveness *l,
			const struct ina_members *m, struct ina_fault *fault)
{
	struct ina_ranks killed = m->dead, cut_off = m->all;

	if (l->ticks < INA_STALLED_TICKS)
		return false;
	ina_ranks_drop(&killed, &m->left);
	ina_ranks_drop(&cut_off, &m->view);
	ina_ranks_drop(&cut_off, &m->dead);
	*fault = (struct ina_fault){ .value = l->host_timeout_ms };
	if (m->outvoted ||
	    (ina_ranks_count(&cut_off) > 1 && ina_ranks_count(&m->view) == 1)) {
		fault->cause = INA_CAUSE_CUT_OFF;
		ina_ranks_add(&fault->ranks, m->rank);
	} else if (!ina_ranks_empty(&killed)) {
		fault->cause = INA_CAUSE_CLOSED;
		fault->value = INA_CLOSED_BY_DEATH;
		fault->ranks = killed;
	} else if (ina_ranks_overlap(&cut_off, &m->refused)) {
		fault->cause = INA_CAUSE_CLOSED;
		fault->value = INA_CLOSED_BY_REFUSAL;
		fault->ranks = cut_off;
		ina_ranks_keep(&fault->ranks, &m->refused);
	} else if (!ina_ranks_empty(&cut_off)) {
		fault->cause = INA_CAUSE_SILENT;
		fault->ranks = cut_off;
	}
	return fault->cause;
}
