/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How the survivors of a job agree on a new one, for ina_shrink(). liveness.h finds
 * the ranks that are lost, and wire.h has the datagram that both use.
 *
 * A rank's view is the set of ranks that it still counts as members. Views only
 * shrink. Every message carries its sender's view, and a rank removes from its own
 * whatever another member has removed.
 *
 * Ranks with the same view go through steps together, and start again at the first
 * whenever their view changes:
 *
 *	CALLED		all members have called ina_shrink(), and have this view
 *	2, 3, ...	each member sends a piece of the data that builds the job
 *	BUILT		all members hold that job; whoever sees this has decided
 *
 * One rank may decide while another sees a member die. So a rank keeps the job that
 * it built, and adopts the decision of any member. It drops the job only when all
 * members of a later view have reached CALLED, since none of those has decided.
 *
 * A view needs a quorum: more than half of the ranks that are not known to have
 * ended, or exactly half with the lowest of them. Two sides of a partition cannot
 * both have one, unless one side knows that a rank of the other has ended.
 *
 * The driver authenticates messages, carries the pieces and serializes all calls.
 * After each call, it sends what ina_members_next() gives.
 *
 * May use: core.
 */
#ifndef INA_CORE_MEMBERS_MEMBERS_H
#define INA_CORE_MEMBERS_MEMBERS_H

#include "wire.h"
#include <core/ranks.h>

#define INA_STEP_CALLED 1
#define INA_STEP_BUILT 0xffff

enum ina_members_state {
	INA_MEMBERS_RUNNING,
	INA_MEMBERS_SHRINKING,
	INA_MEMBERS_DECIDED, /* the view is the new job */
	INA_MEMBERS_EXCLUDED, /* this rank is in no new job */
};

struct ina_members {
	u8 rank;
	enum ina_members_state state;
	struct ina_ranks all, view;
	struct ina_ranks dead; /* known to have ended */
	struct ina_ranks left; /* those of @dead that said so themselves */
	/* Removed for a closed port, but not known to be @dead. */
	struct ina_ranks refused;
	bool outvoted; /* EXCLUDED because the others have decided */

	u16 step, previous_step; /* 0: none */
	struct ina_ranks awaited; /* members not yet seen at @step */
	u32 waited_ms; /* at @step */
	struct ina_ranks built; /* the view whose job this rank holds, or empty */

	/* The ranks that are yet to be sent this step's piece. */
	struct ina_ranks owed;
};

/**
 * ina_members_init() - start with all ranks as members
 * @m: this rank's membership state
 * @rank: this rank
 * @size: the ranks in the job
 */
void ina_members_init(struct ina_members *m, u8 rank, u32 size);

/**
 * ina_members_ended() - whether the agreement is over for this rank
 * @m: this rank's membership state
 *
 * Return: true once it has decided or is excluded.
 */
bool ina_members_ended(const struct ina_members *m);

/**
 * ina_members_leave() - leave the job, and take part in no new one
 * @m: this rank's membership state
 */
void ina_members_leave(struct ina_members *m);

/**
 * ina_members_passed() - whether the current step is complete
 * @m: this rank's membership state
 *
 * Return: true if this rank is shrinking and all members have reached its step.
 */
bool ina_members_passed(const struct ina_members *m);

/**
 * ina_members_enter() - go on to the next step, once ina_members_passed()
 * @m: this rank's membership state
 * @step: the current step plus 1, or INA_STEP_BUILT after the last piece
 */
void ina_members_enter(struct ina_members *m, u16 step);

/**
 * ina_members_shrink() - begin the agreement, unless it has begun
 * @m: this rank's membership state
 */
void ina_members_shrink(struct ina_members *m);

/**
 * ina_members_lose() - remove lost ranks from the view, and tell the others
 * @m: this rank's membership state
 * @ranks: other ranks that this one has found lost
 * @dead: they are known to have ended, and so have no vote
 */
void ina_members_lose(struct ina_members *m, const struct ina_ranks *ranks,
		      bool dead);

/**
 * ina_members_take() - process a message
 * @m: this rank's membership state
 * @msg: an authenticated message from another rank
 * @whole: its piece is as long as the one that this rank sends at its own step
 *
 * Return: true if the driver is to store that piece, as the sender's for the step.
 */
bool ina_members_take(struct ina_members *m, const struct ina_members_msg *msg,
		      bool whole);

/**
 * ina_members_describe() - put this rank's state into a message
 * @m: this rank's membership state
 * @to: the rank that it is for
 *
 * Return: the message, in which the driver fills in the ids and the MAC.
 */
struct ina_members_msg ina_members_describe(const struct ina_members *m, u8 to);

/**
 * ina_members_next() - take the next message that is waiting to be sent
 * @m: this rank's membership state
 * @msg: gets it; the driver appends the piece of its step
 *
 * Return: false if there is none.
 */
bool ina_members_next(struct ina_members *m, struct ina_members_msg *msg);

/**
 * ina_members_answer() - make the answer to a request
 * @m: this rank's membership state
 * @ask: a message with INA_MEMBERS_F_ASKS, already given to ina_members_take()
 * @msg: gets the answer
 *
 * Return: true if the driver is to append the piece of @msg->step. That is the
 * asker's step, which may be this rank's previous one.
 */
bool ina_members_answer(const struct ina_members *m,
			const struct ina_members_msg *ask,
			struct ina_members_msg *msg);

#endif /* INA_CORE_MEMBERS_MEMBERS_H */
