/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How the survivors of a job agree on a new one. liveness.h finds who is lost.
 *
 * A rank's view is the ranks that it has not given up. Views only shrink, every
 * message carries its sender's, and a rank gives up whom its members have.
 *
 * Ranks with one view go through steps together, and start again at the first
 * whenever their view changes:
 *
 *	CALLED		all members have called ina_shrink(), and have this view
 *	2, 3, ...	each carries a piece from every member; they build the job
 *	BUILT		all members hold that job; whoever sees this has decided
 *
 * One rank may decide while another sees a member die. So a rank keeps the job
 * that it built, and takes over the decision of any member. It drops the job only
 * when all members of a later view have CALLED, since none of those has decided.
 *
 * A view needs a quorum: more than half of the ranks that are not known to have
 * ended, or exactly half with the lowest of them. Two sides of a partition cannot
 * both have one, unless one side knows that a rank of the other has ended.
 *
 * The driver authenticates messages, carries the pieces and serializes all calls.
 * After each, it sends what ina_members_next() gives.
 */
#ifndef INA_CORE_MEMBERS_H
#define INA_CORE_MEMBERS_H

#include "wire.h"
#include <core/ranks.h>

#define INA_STEP_CALLED 1
#define INA_STEP_BUILT 0xffff

enum ina_members_state {
	INA_MEMBERS_RUNNING,
	INA_MEMBERS_SHRINKING,
	INA_MEMBERS_DECIDED, /* the view is the new job */
	INA_MEMBERS_EXCLUDED, /* this rank will be in none */
};

struct ina_members {
	u8 rank;
	enum ina_members_state state;
	struct ina_ranks all, view;
	struct ina_ranks dead; /* known to have ended */
	struct ina_ranks left; /* those of @dead that said so themselves */
	struct ina_ranks
		refused; /* given up for a closed port, not known as @dead */
	bool outvoted; /* EXCLUDED because the others have decided */

	u16 step, previous_step; /* 0: none */
	struct ina_ranks awaited; /* members not yet seen at @step */
	u32 waited_ms; /* at @step */
	struct ina_ranks built; /* the view whose job this rank holds, or empty */

	struct ina_ranks owed; /* a message, with this step's piece */
};

void ina_members_init(struct ina_members *m, u8 rank, u32 size);

bool ina_members_ended(const struct ina_members *m);

/* This rank leaves the job, and will be in no successor. */
void ina_members_leave(struct ina_members *m);

/* Whether all members have reached this rank's step. */
bool ina_members_passed(const struct ina_members *m);

/* Once ina_members_passed(): goes on to the next @step, or to INA_STEP_BUILT. */
void ina_members_enter(struct ina_members *m, u16 step);

void ina_members_shrink(struct ina_members *m);

/* Adds @ranks that this rank has found lost, and if @dead, to have ended. */
void ina_members_lose(struct ina_members *m,
				 const struct ina_ranks *ranks, bool dead);

/**
 * ina_members_take() - take an authentic message of another rank
 * @m: this rank's state
 * @msg: the message
 * @whole: it brings as long a piece as this rank gives at its own step
 *
 * Return: true if the driver is to store that piece, as the sender's for the step.
 */
bool ina_members_take(struct ina_members *m,
				 const struct ina_members_msg *msg, bool whole);

/* This rank's state, for rank @to. The driver fills in the rest. */
struct ina_members_msg
ina_members_describe(const struct ina_members *m, u8 to);

/* The next message that is owed. It is to carry the piece of its step. */
bool ina_members_next(struct ina_members *m,
				 struct ina_members_msg *msg);

/*
 * The answer to @ask, which has INA_MEMBERS_F_ASKS and has been taken. True if
 * it is to carry the piece of its step: the asker's, which may be the previous.
 */
bool ina_members_answer(const struct ina_members *m,
				   const struct ina_members_msg *ask,
				   struct ina_members_msg *msg);

#endif /* INA_CORE_MEMBERS_H */
