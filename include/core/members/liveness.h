/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Telling a dead rank from a late one. A rank that is stalled or shrinking probes
 * the others, and probes the responder of each that does not answer: inad or the
 * module on that rank's host.
 *
 *	what comes back			the rank is
 *	its answer			late
 *	ENDED				dead
 *	port unreachable, no responder	dead
 *	the same, with one		unreachable, unless that says ENDED
 *	only EXISTS			stopped or slow
 *	nothing, with a responder	unreachable, after @host_timeout_ms
 *	nothing, without		waited for, until the job's time-out
 *
 * A firewall that rejects also sends port unreachable. Were that taken for a death,
 * both sides of it would have a quorum.
 *
 * Time is counted in ticks, so a prober that is itself stopped blames nobody.
 */
#ifndef INA_CORE_MEMBERS_LIVENESS_H
#define INA_CORE_MEMBERS_LIVENESS_H

#include "members.h"

#define INA_PROBE_TICK_MS 100
/*
 * The most probes in one tick: of all ranks in rotation, and of those that have not
 * answered. Ranks share what they find, so the more are probing, the fewer each
 * sends.
 */
#define INA_SWEEP_PROBES 32
#define INA_FOLLOW_UP_PROBES 8
/* One unanswered probe of a responder counts as at most this much silence. */
#define INA_RESPONDER_GAP_MAX_MS 1000
/*
 * A job fails only after this many stalled ticks: a rank may exit right after its
 * last result, while others still repair theirs.
 */
#define INA_STALLED_TICKS 3
/* A closed port counts after this many probes, unless a responder explains it. */
#define INA_REFUSED_PROBES 10
/* The values of INA_CAUSE_CLOSED for a rank that did not close. */
#define INA_CLOSED_BY_DEATH 1
#define INA_CLOSED_BY_REFUSAL 2

struct ina_liveness {
	u32 timeout_ms, host_timeout_ms;
	struct ina_ranks responders; /* the ranks that have a responder */
	struct ina_ranks closed; /* ranks for which port unreachable came */
	/* Probes of each such rank's responder since then. */
	u8 asked_why[INA_RANKS_MAX];
	u32 ticks; /* since the last progress */
	u32 probed; /* probes received since the last tick */
	u8 swept, followed; /* positions of the two rotations, from this rank */
	u32 silent_ms[INA_RANKS_MAX], host_silent_ms[INA_RANKS_MAX];
	/* The ranks, and responders, that are yet to be sent a probe. */
	struct ina_ranks owed, owed_responder;
};

/**
 * ina_liveness_hear() - note that a rank is alive
 * @l: this rank's liveness state
 * @msg: an authenticated message from another rank
 */
void ina_liveness_hear(struct ina_liveness *l,
		       const struct ina_members_msg *msg);

/**
 * ina_liveness_take_bounce() - process a probe that came back unanswered
 * @l: this rank's liveness state
 * @m: this rank's membership state
 * @rank: the rank that it was for
 * @bounce: what the responder said, or INA_BOUNCE_REFUSED for an ICMP error
 */
void ina_liveness_take_bounce(struct ina_liveness *l, struct ina_members *m,
			      u8 rank, enum ina_bounce bounce);

/**
 * ina_liveness_progress() - note that the job has advanced, which resets all silences
 * @l: this rank's liveness state
 */
void ina_liveness_progress(struct ina_liveness *l);

/**
 * ina_liveness_tick() - remove ranks that stay silent, and choose the next probes
 * @l: this rank's liveness state
 * @m: this rank's membership state
 *
 * Call it every INA_PROBE_TICK_MS while this rank is stalled or shrinking.
 */
void ina_liveness_tick(struct ina_liveness *l, struct ina_members *m);

/**
 * ina_liveness_next() - take the next probe that is waiting to be sent
 * @l: this rank's liveness state
 * @m: this rank's membership state
 * @msg: gets it; it carries no piece
 * @responder: set if it goes to the rank's responder and not to the rank
 *
 * Return: false if there is none.
 */
bool ina_liveness_next(struct ina_liveness *l, const struct ina_members *m,
		       struct ina_members_msg *msg, bool *responder);

/**
 * ina_liveness_fault() - decide whether a stalled job must fail
 * @l: this rank's liveness state
 * @m: this rank's membership state
 * @fault: gets the cause and the ranks
 *
 * Ranks that left in good order are not reported, as the flow reports those.
 *
 * Return: true if it must.
 */
bool ina_liveness_fault(const struct ina_liveness *l,
			const struct ina_members *m, struct ina_fault *fault);

#endif /* INA_CORE_MEMBERS_LIVENESS_H */
