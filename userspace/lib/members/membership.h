/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rank's knowledge of who else is in its job: libina's driver of
 * core/liveness.h and core/members.h. These calls take the monitor's lock
 * themselves, and may be made under the communicators' lock unless they wait.
 */
#ifndef INA_LIB_MEMBERSHIP_H
#define INA_LIB_MEMBERSHIP_H

#include "lib/bootstrap/env.h"
#include "lib/bootstrap/exchange.h"
#include "lib/transport/openings.h"

/* The longest that one rank gives in a step of an exchange. */
#define INA_PIECE_BYTES (INA_EXCHANGE_BYTES + sizeof(u64))

struct ina_membership;
struct ina_monitor;

/* What a rank tells the others, for them to probe it. */
struct ina_contact {
	u64 id;
	struct ina_addr addr;
	u16 responder_port; /* in network order; 0: none */
	u16 reserved;
};

/**
 * ina_membership_open() - the last step of joining a job
 * @env: this rank's settings
 * @ex: the exchange of that job
 * @err: this rank's failure so far, which the step tells the others
 * @owner: the job's, unless it has failed
 * @out: the result, for ina_membership_close()
 *
 * Waits for all ranks.
 *
 * Return: as ina_exchange().
 */
int ina_membership_open(const struct ina_env *env, struct ina_exchange *ex,
			int err, struct ina_owner *owner,
			struct ina_membership **out);
/* Before the owner closes. If it has failed, it then waits for no lost rank. */
void ina_membership_detach(struct ina_membership *ms);
/* Tells the others that this rank has left, unless it has gone on to a new job. */
void ina_membership_close(struct ina_membership *ms);

/* For each step of a collective; it takes no lock. @busy: one is in flight. */
void ina_membership_progress(struct ina_membership *ms, bool busy);
void ina_membership_set_timeout(struct ina_membership *ms, u32 timeout_ms);

/* Keeps @monitor running, or else that of @ms, until ina_monitor_put(). Or NULL. */
struct ina_monitor *ina_monitor_hold(struct ina_monitor *monitor,
				     const struct ina_membership *ms);
/* The last waits for the monitor's thread. */
void ina_monitor_put(struct ina_monitor *monitor);

/* agreement.c. One thread makes these calls, in the loop of ina_shrink(). */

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
/* Until ina_membership_built(), a change of the view cancels @openings. */
void ina_membership_build(struct ina_membership *ms,
			  struct ina_openings *openings);
/* The exchange of that job, which waits. -ECANCELED if the view has changed. */
int ina_membership_gather(void *membership, const void *mine, void *all,
			  size_t bytes);
void ina_membership_built(struct ina_membership *ms);
/* For a job that was built in vain: this rank is not in it, though it lives. */
void ina_membership_drop(struct ina_membership *ms);
/* Any thread may end a shrink with this. */
void ina_membership_withdraw(struct ina_membership *ms);

#endif /* INA_LIB_MEMBERSHIP_H */
