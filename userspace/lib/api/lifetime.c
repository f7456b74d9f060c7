// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creating and destroying communicators, and what fork() and exit() do to them. */
#include <errno.h>
#include <stdlib.h>

#include "lifetime.h"
#include "progress.h"
#include "lib/members/agreement.h"
#include "lib/members/monitor.h"
#include "util/text.h"

/* Under ina_comm_lock(). */
static LIST_HEAD(, ina_comm) comms;

int ina_comm_create(const struct ina_env *env,
		    const struct ina_channel *channel, struct ina_comm **out)
{
	struct ina_comm *comm = calloc(1, sizeof(*comm));

	if (comm)
		comm->pipeline = calloc(1, sizeof(*comm->pipeline));
	if (!comm || !comm->pipeline) {
		free(comm);
		return ina_explain(ina_thread_error(), -ENOMEM,
				   "out of memory");
	}
	*ina_thread_error() = '\0';
	comm->channel = *channel;
	comm->pid = getpid();
	comm->env = *env;
	comm->precision = env->precision;
	ina_progress_init(comm);
	comm->logging = env->log && !env->config.rank;
	if (comm->logging)
		ina_log_start(&comm->log, comm->channel.owner);

	ina_comm_lock();
	LIST_INSERT_HEAD(&comms, comm, link);
	ina_comm_unlock();
	*out = comm;
	return 0;
}

static bool is_busy(const struct ina_comm *comm)
{
	return !STAILQ_EMPTY(&comm->requests);
}

/* With the lock held, which it drops while it waits. */
static void leave(struct ina_comm *comm)
{
	struct ina_owner *owner = comm->channel.owner;

	if (comm->left || ina_comm_inherited(comm))
		return;
	if (ina_requests_pending(comm))
		ina_comm_fail(
			comm, -ECONNABORTED,
			"ina_destroy() came before the end of a collective, so the job is aborted");
	comm->left = true;
	ina_comm_fail(comm, -EPIPE, "this rank has left the job");
	if (comm->shrunk && comm->membership)
		ina_membership_withdraw(comm->membership);
	ina_progress_stop(comm);
	free(comm->pipeline);
	comm->pipeline = NULL;
	ina_comm_unlock();
	if (owner) {
		if (comm->logging)
			ina_log_end(&comm->log, owner);
		ina_membership_detach(comm->membership);
		owner->ops->close(owner);
		ina_membership_close(comm->membership);
	}
	if (comm->old_monitor)
		ina_monitor_put(comm->old_monitor);
	ina_comm_lock();
}

void ina_destroy(struct ina_comm *comm)
{
	bool keep;

	if (!comm)
		return;
	ina_comm_lock();
	/*
	 * Keep the memory if an interrupted thread may yet call
	 * ina_last_error() on it.
	 */
	keep = comm->waiters || comm->left ||
	       (ina_comm_inherited(comm) && is_busy(comm));
	if (ina_in_callback(comm)) {
		ina_comm_fail(
			comm, -ECONNABORTED,
			"a done() callback called ina_destroy(), so the job is aborted");
		keep = true;
	} else {
		leave(comm);
	}
	if (!keep) {
		ina_comm_repeat_failure(comm);
		LIST_REMOVE(comm, link);
		free(comm->pipeline);
		free(comm);
	}
	ina_comm_unlock();
}

static void mark_forked(void)
{
	struct ina_comm *comm;

	LIST_FOREACH(comm, &comms, link)
		comm->forked = true;
	ina_comm_unlock();
}

__attribute__((constructor)) static void guard_fork(void)
{
	pthread_atfork(ina_comm_lock, ina_comm_unlock, mark_forked);
}

/*
 * Other ranks may still need a result that this one holds, even if the program
 * never calls ina_destroy(). exit() may come from a signal handler that
 * interrupted us, so this waits neither for the lock nor for a collective.
 */
__attribute__((destructor)) static void leave_at_exit(void)
{
	struct ina_comm *comm;

	if (!ina_comm_trylock())
		return;
	LIST_FOREACH(comm, &comms, link)
		if (!is_busy(comm) && !comm->waiters)
			leave(comm);
	ina_comm_unlock();
}
