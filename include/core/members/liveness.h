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
#ifndef INA_CORE_LIVENESS_H
#define INA_CORE_LIVENESS_H

#include "members.h"

#define INA_PROBE_TICK_MS 100
/*
 * A tick's probes: of the next ranks in turn, and of those that owe an answer. Ranks
 * tell each other what they find, so the more are probing, the fewer each sends.
 */
#define INA_SWEEP_PROBES 32
#define INA_FOLLOW_UP_PROBES 8
/* One probe of a responder stands for at most so long a silence. */
#define INA_RESPONDER_GAP_MAX_MS 1000
/* A rank may end right after its last result, while others still repair theirs. */
#define INA_STALLED_TICKS 3
/* So many probes give a responder its chance to say why a port is closed. */
#define INA_REFUSED_PROBES 10
/* The values of INA_CAUSE_CLOSED for a rank that did not close. */
#define INA_CLOSED_BY_DEATH 1
#define INA_CLOSED_BY_REFUSAL 2

struct ina_liveness {
	u32 timeout_ms, host_timeout_ms;
	struct ina_ranks responders; /* the ranks that have one */
	struct ina_ranks closed; /* a port of theirs is */
	u8 asked_why[INA_RANKS_MAX]; /* probes of the responder since then */
	u32 ticks; /* since the last progress */
	u32 probed; /* by others, since the last tick */
	u8 swept, followed; /* how far each turn has come, from this rank on */
	u32 silent_ms[INA_RANKS_MAX], host_silent_ms[INA_RANKS_MAX];
	struct ina_ranks owed, owed_responder; /* a probe */
};

/* For every authentic message of another rank. */
void ina_liveness_hear(struct ina_liveness *l,
				  const struct ina_members_msg *msg);

/* A probe of this rank for @rank has come back, or was quoted by ICMP. */
void ina_liveness_take_bounce(struct ina_liveness *l,
					 struct ina_members *m, u8 rank,
					 enum ina_bounce bounce);

/* The job has moved, so nobody was missed. */
void ina_liveness_progress(struct ina_liveness *l);

/* Every INA_PROBE_TICK_MS in which this rank was stalled or shrinking. */
void ina_liveness_tick(struct ina_liveness *l, struct ina_members *m);

/* The next probe that is owed. It carries no piece. */
bool ina_liveness_next(struct ina_liveness *l,
				  const struct ina_members *m,
				  struct ina_members_msg *msg, bool *responder);

/* Whether a stalled job is to fail, and why. A flow names the ranks that left. */
bool ina_liveness_fault(const struct ina_liveness *l,
				   const struct ina_members *m,
				   struct ina_fault *fault);

#endif /* INA_CORE_LIVENESS_H */
