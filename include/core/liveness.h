/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Telling a dead rank from a late one. A rank that is stalled or shrinking probes
 * the others, and probes the responder of each that does not answer: inad or the
 * module on that rank's host.
 *
 *	what comes back			the rank is
 *	its answer			late
 *	port unreachable, or ENDED	dead
 *	only EXISTS			stopped or slow
 *	nothing, with a responder	unreachable, after @host_timeout_ms
 *	nothing, without		waited for, until the job's time-out
 *
 * Time is counted in ticks, so a prober that is itself stopped blames nobody.
 */
#ifndef INA_CORE_LIVENESS_H
#define INA_CORE_LIVENESS_H

#include <core/members.h>

#define INA_PROBE_TICK_MS 100
#define INA_PROBES_A_TICK 32
/* A rank may end right after its last result, while others still repair theirs. */
#define INA_STALLED_TICKS 3
/* The value of INA_CAUSE_CLOSED for a rank that did not close. */
#define INA_CLOSED_BY_DEATH 1

struct ina_liveness {
	u32 timeout_ms, host_timeout_ms;
	struct ina_ranks responders; /* the ranks that have one */
	struct ina_ranks closed; /* the port of their flow is */
	u32 ticks; /* since the last progress */
	u32 silent_ms[INA_RANKS_MAX], host_silent_ms[INA_RANKS_MAX];
	struct ina_ranks owed, owed_responder; /* a probe */
};

/* For every authentic message of another rank. */
INA_INLINE void ina_liveness_hear(struct ina_liveness *l,
				  const struct ina_members_msg *msg)
{
	l->silent_ms[msg->from] = 0;
	l->host_silent_ms[msg->from] = 0;
	ina_ranks_remove(&l->closed, msg->from);
	ina_ranks_remove(&l->responders, msg->from);
	if (msg->flags & INA_MEMBERS_F_RESPONDER)
		ina_ranks_add(&l->responders, msg->from);
}

/* A probe of this rank for @rank has come back, or was quoted by ICMP as ENDED. */
INA_INLINE void ina_liveness_take_bounce(struct ina_liveness *l,
					 struct ina_members *m, u8 rank,
					 enum ina_bounce bounce)
{
	struct ina_ranks one = {};

	l->host_silent_ms[rank] = 0;
	ina_ranks_add(&one, rank);
	if (bounce == INA_BOUNCE_ENDED)
		ina_members_lose(m, &one, true);
}

/* The job has moved, so nobody was missed. */
INA_INLINE void ina_liveness_progress(struct ina_liveness *l)
{
	if (!l->ticks)
		return;
	l->ticks = 0;
	memset(l->silent_ms, 0, sizeof(l->silent_ms));
	memset(l->host_silent_ms, 0, sizeof(l->host_silent_ms));
}

/* Judges @rank by its earlier probes, of which one is sent every @gap_ms. */
INA_INLINE void ina_liveness_probe(struct ina_liveness *l,
				   struct ina_members *m, u8 rank, u32 gap_ms,
				   struct ina_ranks *lost)
{
	bool responder = ina_ranks_has(&l->responders, rank);
	u32 silent = l->silent_ms[rank];

	/* A rank that has gone on to a new job closes its flow, but answers. */
	if (ina_ranks_has(&l->closed, rank) && silent >= 2 * gap_ms) {
		ina_ranks_add(&m->dead, rank);
		ina_ranks_add(lost, rank);
	}
	if ((responder && l->host_silent_ms[rank] >= l->host_timeout_ms) ||
	    (m->state == INA_MEMBERS_SHRINKING && silent >= l->timeout_ms))
		ina_ranks_add(lost, rank);
	ina_ranks_add(&l->owed, rank);
	l->silent_ms[rank] = ina_min((u64)silent + gap_ms, ~0U);
	if (!responder || !silent)
		return;
	ina_ranks_add(&l->owed_responder, rank);
	l->host_silent_ms[rank] += gap_ms;
}

/* A step has timed out. A member that answers may be waiting for a silent one. */
INA_INLINE struct ina_ranks ina_liveness_culprits(const struct ina_liveness *l,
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

/* Every INA_PROBE_TICK_MS in which this rank was stalled or shrinking. */
INA_INLINE void ina_liveness_tick(struct ina_liveness *l, struct ina_members *m)
{
	u32 turns = (ina_ranks_count(&m->all) - 1) / INA_PROBES_A_TICK + 1;
	struct ina_ranks others = m->view, lost = {};

	l->ticks++;
	if (ina_members_ended(m))
		return;
	ina_ranks_remove(&others, m->rank);
	while (!ina_ranks_empty(&others)) {
		u8 rank = ina_ranks_pop(&others);

		if ((rank + m->rank + l->ticks) % turns == 0)
			ina_liveness_probe(l, m, rank,
					   turns * INA_PROBE_TICK_MS, &lost);
	}
	if (m->state == INA_MEMBERS_SHRINKING && !ina_members_passed(m)) {
		if (ina_ranks_empty(&lost) && m->waited_ms >= l->timeout_ms)
			lost = ina_liveness_culprits(l, m);
		m->waited_ms += INA_PROBE_TICK_MS;
	}
	ina_members_lose(m, &lost, false);
}

/* The next probe that is owed. It carries no piece. */
INA_INLINE bool ina_liveness_next(struct ina_liveness *l,
				  const struct ina_members *m,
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

/* Whether a stalled job is to fail, and why. A flow names the ranks that left. */
INA_INLINE bool ina_liveness_fault(const struct ina_liveness *l,
				   const struct ina_members *m,
				   struct ina_fault *fault)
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
	} else if (!ina_ranks_empty(&cut_off)) {
		fault->cause = INA_CAUSE_SILENT;
		fault->ranks = cut_off;
	}
	return fault->cause;
}

#endif /* INA_CORE_LIVENESS_H */
