/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which ranks of a job are alive, and the survivors' agreement on a new job.
 * This is libina's driver of core/members.
 *
 * A membership is one rank's view of one job. membership.c opens and closes it.
 * monitor.c runs the thread that serves all memberships of a process: it passes
 * datagrams to messages.c and ticks to probes.c. responder.c has inad or the
 * module answer for a process that is stopped or dead. agreement.c is
 * ina_shrink()'s side, and state.h has the structures.
 *
 * Locking: one mutex, ina_monitor_lock, covers all monitors and memberships. It
 * may be taken under the communicators' lock, and owners are called under it.
 * The calls below take it themselves; those that wait must not be made under
 * the communicators' lock.
 *
 * May use: lib/bootstrap, lib/transport, control/rank.
 */
#ifndef INA_LIB_MEMBERS_MEMBERSHIP_H
#define INA_LIB_MEMBERS_MEMBERSHIP_H

#include "lib/bootstrap/exchange.h"
#include "lib/bootstrap/settings.h"

struct ina_membership;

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

/**
 * ina_membership_detach() - stop using the transport, which is about to close
 * @ms: may be NULL
 *
 * If the job has failed, that close will not wait for lost ranks.
 */
void ina_membership_detach(struct ina_membership *ms);

/**
 * ina_membership_close() - leave the job
 * @ms: may be NULL
 *
 * Tells the others, unless this rank has gone on to a new job.
 *
 * Context: May wait for the monitor's thread to end.
 */
void ina_membership_close(struct ina_membership *ms);

/**
 * ina_membership_progress() - note a step of a collective
 * @ms: may be NULL
 * @busy: a collective is in flight, so a stall is to start probes
 *
 * Context: Takes no lock.
 */
void ina_membership_progress(struct ina_membership *ms, bool busy);

/**
 * ina_membership_set_timeout() - follow ina_set_timeout()
 * @ms: may be NULL
 * @timeout_ms: how long to wait for a rank that is alive but late
 */
void ina_membership_set_timeout(struct ina_membership *ms, u32 timeout_ms);

#endif /* INA_LIB_MEMBERS_MEMBERSHIP_H */
