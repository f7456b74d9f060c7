// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A communicator's life, and what fork() and exit() mean to it. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "progress.h"
#include "lib/collective/tag.h"
#include "lib/transport/relayed.h"
#include "util/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, ina_comm) comms;
static __thread char thread_error[INA_ERROR_BYTES];

/* Each thread has its own, so that no other changes a text that it reads. */
static __thread struct {
	const struct ina_comm *comm;
	int failure; /* of the job at that time */
	char text[INA_ERROR_BYTES];
} last_error;

void ina_comm_lock(void)
{
	pthread_mutex_lock(&lock);
}

void ina_comm_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void ina_comm_sleep(pthread_cond_t *cond)
{
	pthread_cond_wait(cond, &lock);
}

static bool inherited(const struct ina_comm *comm)
{
	return comm->pid != getpid();
}

int ina_no_comm(const char *function)
{
	return ina_explain(thread_error, -EINVAL, "%s: comm is NULL", function);
}

char *ina_thread_error(void)
{
	return thread_error;
}

char *ina_comm_error(const struct ina_comm *comm)
{
	last_error.comm = comm;
	last_error.failure = comm->failure;
	return last_error.text;
}

const char *ina_last_error(const struct ina_comm *comm)
{
	const char *text;

	if (!comm)
		return thread_error;
	ina_comm_lock();
	if (last_error.comm == comm && last_error.failure == comm->failure)
		text = last_error.text;
	else
		text = comm->failure ? comm->failure_text : "";
	ina_comm_unlock();
	return text;
}

int ina_comm_create(const struct ina_env *env,
		    const struct ina_channel *channel, struct ina_comm **out)
{
	struct ina_comm *comm = calloc(1, sizeof(*comm));

	if (comm)
		comm->pipeline = calloc(1, sizeof(*comm->pipeline));
	if (!comm || !comm->pipeline) {
		free(comm);
		return ina_explain(thread_error, -ENOMEM, "out of memory");
	}
	*thread_error = '\0';
	comm->channel = *channel;
	comm->pid = getpid();
	comm->env = *env;
	comm->precision = env->precision;
	ina_requests_init(comm);
	comm->logging = env->log && !env->config.rank;
	if (comm->logging)
		ina_log_start(&comm->log, comm->channel.owner);

	ina_comm_lock();
	LIST_INSERT_HEAD(&comms, comm, link);
	ina_comm_unlock();
	*out = comm;
	return 0;
}

int ina_comm_start(struct ina_comm *comm, const struct ina_env *env,
		   struct ina_exchange *ex, int err)
{
	struct ina_membership *none;

	if (!comm)
		return ina_membership_open(env, ex, err, NULL, &none);
	return ina_membership_open(env, ex, err, comm->channel.owner,
				   &comm->membership);
}

int ina_rank(const struct ina_comm *comm)
{
	return comm ? (int)comm->channel.rank : ina_no_comm(__func__);
}

int ina_size(const struct ina_comm *comm)
{
	return comm ? (int)comm->channel.size : ina_no_comm(__func__);
}

int ina_comm_check_process(const struct ina_comm *comm)
{
	if (!comm->forked)
		return 0;
	return ina_explain(
		ina_comm_error(comm), -EBADF,
		"this rank is process %d; a child of fork() cannot use its job",
		comm->pid);
}

int ina_comm_repeat_failure(const struct ina_comm *comm)
{
	if (last_error.comm == comm)
		last_error.comm = NULL;
	return comm->failure;
}

void ina_comm_fail(struct ina_comm *comm, int err, const char *text)
{
	struct ina_owner *owner = comm->channel.owner;

	if (comm->failure)
		return;
	comm->failure = ina_explain(comm->failure_text, err, "%s", text);
	if (owner && !comm->left)
		owner->ops->abort(owner);
}

void ina_comm_fail_as_owner(struct ina_comm *comm, int err)
{
	struct ina_owner *owner = comm->channel.owner;
	char text[INA_ERROR_BYTES] = "";
	struct ina_fault fault = {};

	if (err == -EINTR) {
		ina_comm_fail(
			comm, err,
			"a signal interrupted the collective, so the job is aborted");
		return;
	}
	owner->ops->fault(owner, &fault, text);
	if (fault.relayed) {
		fault.cause = fault.relayed;
		err = ina_explain_relayed(&fault, text);
	}
	ina_explain_calls(&fault, text);
	ina_comm_fail(comm, err, *text ? text : strerror(-err));
}

static int set(const char *function, struct ina_comm *comm, u8 *setting,
	       int value, int (*check)(const char *, int, char *))
{
	char text[INA_ERROR_BYTES];
	int err;

	ina_comm_lock();
	err = ina_comm_check_process(comm);
	if (!err && check(function, value, text))
		err = ina_explain(ina_comm_error(comm), -EINVAL, "%s", text);
	if (!err)
		*setting = value;
	ina_comm_unlock();
	return err;
}

int ina_set_priority(struct ina_comm *comm, int priority)
{
	if (!comm)
		return ina_no_comm(__func__);
	return set(__func__, comm, &comm->priority, priority,
		   ina_check_priority);
}

int ina_set_precision(struct ina_comm *comm, int bits)
{
	if (!comm)
		return ina_no_comm(__func__);
	return set(__func__, comm, &comm->precision, bits, ina_check_precision);
}

int ina_set_timeout(struct ina_comm *comm, unsigned int ms)
{
	struct ina_owner *owner;
	int err;

	if (!comm)
		return ina_no_comm(__func__);
	owner = comm->channel.owner;
	ina_comm_lock();
	err = ina_comm_check_process(comm);
	if (!err && !ms)
		err = ina_explain(ina_comm_error(comm), -EINVAL,
				  "ina_set_timeout: ms is 0; give at least 1");
	ms = ina_min(ms, INA_TIMEOUT_MOST_MS);
	if (!err)
		comm->env.config.timeout_ms = ms;
	if (!err && owner && !comm->left) {
		owner->ops->set_timeout(owner, ms);
		ina_membership_set_timeout(comm->membership, ms);
	}
	ina_comm_unlock();
	return err;
}

/* With the lock held. */
static int read_info(const struct ina_comm *comm, struct ina_info *info)
{
	struct ina_owner *owner = comm->channel.owner;

	if (ina_comm_check_process(comm))
		return -EBADF;
	if (comm->left)
		return ina_comm_repeat_failure(comm);
	*info = (struct ina_info){
		.state = comm->failure ? INA_STATE_FAILED : INA_STATE_OPEN,
		.size = 1,
	};
	if (owner)
		owner->ops->info(owner, info);
	return 0;
}

int ina_get_info(const struct ina_comm *comm, struct ina_info *info,
		 size_t size)
{
	struct ina_info known;
	int err;

	if (!comm)
		return ina_no_comm(__func__);
	ina_comm_lock();
	err = read_info(comm, &known);
	if (!info)
		err = ina_explain(ina_comm_error(comm), -EINVAL,
				  "ina_get_info: info is NULL");
	ina_comm_unlock();
	if (err || !info)
		return err;
	memset(info, 0, size);
	memcpy(info, &known, ina_min(size, sizeof(known)));
	return 0;
}

void ina_abort(struct ina_comm *comm)
{
	if (!comm || inherited(comm))
		return;
	ina_comm_lock();
	ina_comm_fail(comm, -ECONNABORTED,
		      "this rank aborted the job with ina_abort()");
	ina_comm_unlock();
}

static bool is_busy(const struct ina_comm *comm)
{
	return !STAILQ_EMPTY(&comm->requests);
}

/* With the lock held, which it drops while it waits. */
static void leave(struct ina_comm *comm)
{
	struct ina_owner *owner = comm->channel.owner;

	if (comm->left || inherited(comm))
		return;
	if (ina_requests_pending(comm))
		ina_comm_fail(
			comm, -ECONNABORTED,
			"ina_destroy() came before the end of a collective, so the job is aborted");
	comm->left = true;
	ina_comm_fail(comm, -EPIPE, "this rank has left the job");
	if (comm->shrunk && comm->membership)
		ina_membership_withdraw(comm->membership);
	ina_requests_stop(comm);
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
	/* An interrupted thread will ask this handle what went wrong. */
	keep = comm->waiters || comm->left ||
	       (inherited(comm) && is_busy(comm));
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

	if (pthread_mutex_trylock(&lock))
		return;
	LIST_FOREACH(comm, &comms, link)
		if (!is_busy(comm) && !comm->waiters)
			leave(comm);
	ina_comm_unlock();
}
