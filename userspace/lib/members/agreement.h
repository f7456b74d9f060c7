/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The survivors' agreement on a new job, as calls that wait. One thread makes
 * them, in the loop of ina_shrink(). Each takes the monitor's lock itself.
 */
#ifndef INA_LIB_MEMBERS_AGREEMENT_H
#define INA_LIB_MEMBERS_AGREEMENT_H

#include "lib/transport/openings.h"

struct ina_membership;

/* A job that the survivors are to build. */
struct ina_successor {
	u32 rank, size;
	struct ina_addr root; /* an address of its rank 0 that all reach */
};

/**
 * ina_membership_agree() - wait until the survivors have one view
 * @ms: this rank's membership in the old job
 * @next: the job to build, if there is one
 * @error: the reason of a failure
 *
 * Return: 1 to drop any job built so far, build @next and call
 * ina_membership_built(); 0 if the job built last is the new one; or a negative
 * errno if this rank will be in none.
 */
int ina_membership_agree(struct ina_membership *ms, struct ina_successor *next,
			 char error[INA_ERROR_BYTES]);

/**
 * ina_membership_build() - note that this thread begins to build the new job
 * @ms: this rank's membership in the old job
 * @openings: is cancelled if the view changes before ina_membership_built()
 */
void ina_membership_build(struct ina_membership *ms,
			  struct ina_openings *openings);

/**
 * ina_membership_gather() - the new job's exchange, over the old job's monitors
 * @membership: this rank's in the old job
 * @mine: this rank's data
 * @all: gets that of all survivors
 * @bytes: the length of @mine
 *
 * Return: 0, -EMSGSIZE, or -ECANCELED if the view has changed.
 */
int ina_membership_gather(void *membership, const void *mine, void *all,
			  size_t bytes);

/**
 * ina_membership_built() - tell the survivors that this rank's build has ended
 * @ms: this rank's membership in the old job
 */
void ina_membership_built(struct ina_membership *ms);

/**
 * ina_membership_drop() - give up a job that was built for an outdated view
 * @ms: in that job, or NULL. It goes on answering that this rank is alive
 */
void ina_membership_drop(struct ina_membership *ms);

/**
 * ina_membership_withdraw() - end this rank's shrink, from any thread
 * @ms: this rank's membership in the old job
 */
void ina_membership_withdraw(struct ina_membership *ms);

#endif /* INA_LIB_MEMBERS_AGREEMENT_H */
