// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The public calls, and what threads, signals, fork() and exit() mean to them.
 *
 * One lock guards the list of communicators and the state of each. It is never
 * held while waiting for other ranks.
 */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "comm.h"
#include "log.h"
#include "tag.h"
#include "text.h"

struct ina_comm {
	LIST_ENTRY(ina_comm) link;
	struct ina_channel channel;
	pid_t pid;
	bool logging;
	struct ina_log log;

	u8 priority;
	bool busy; /* in a collective */
	pthread_cond_t idle;
	bool left; /* the owner is closed, or about to be */
	int failure; /* what every later collective returns */
	char failure_text[INA_ERROR_BYTES];
	char error[INA_ERROR_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, ina_comm) comms;
static __thread char thread_error[INA_ERROR_BYTES];

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

/* A child of fork() has neither the ring nor the engine's thread. */
static bool inherited(const struct ina_comm *comm)
{
	return comm->pid != getpid();
}

static int no_comm(const char *function)
{
	return ina_explain(thread_error, -EINVAL, "%s: comm is NULL", function);
}

char *ina_thread_error(void)
{
	return thread_error;
}

int ina_comm_create(const struct ina_env *env,
		    const struct ina_channel *channel, struct ina_comm **out)
{
	struct ina_comm *comm = calloc(1, sizeof(*comm));

	if (!comm)
		return ina_explain(thread_error, -ENOMEM, "out of memory");
	comm->channel = *channel;
	*thread_error = '\0';
	comm->pid = getpid();
	pthread_cond_init(&comm->idle, NULL);
	comm->logging = env->log && !env->config.rank;
	if (comm->logging)
		ina_log_start(&comm->log, comm->channel.owner);

	take_lock();
	LIST_INSERT_HEAD(&comms, comm, link);
	drop_lock();
	*out = comm;
	return 0;
}

int ina_rank(const struct ina_comm *comm)
{
	return comm ? (int)comm->channel.rank : no_comm(__func__);
}

int ina_size(const struct ina_comm *comm)
{
	return comm ? (int)comm->channel.size : no_comm(__func__);
}

const char *ina_last_error(const struct ina_comm *comm)
{
	return comm ? comm->error : thread_error;
}

static int check_call(const struct ina_call *call, char *error)
{
	uintptr_t send = (uintptr_t)call->send, recv = (uintptr_t)call->recv;
	size_t bytes;

	if ((unsigned int)call->type >= INA_TYPES)
		return ina_explain(error, -EINVAL,
				   "ina_allreduce: type %d is no enum ina_type",
				   call->type);
	if ((unsigned int)call->op >= INA_OPS)
		return ina_explain(
			error, -EINVAL,
			"ina_allreduce: operation %d is no enum ina_op",
			call->op);
	if (__builtin_mul_overflow(call->count, ina_formats[call->type].bytes,
				   &bytes) ||
	    (u64)call->count >> INA_COUNT_BITS)
		return ina_explain(
			error, -EINVAL,
			"ina_allreduce: count %zu is too large; the limit is %llu",
			call->count, INA_COUNT_MAX);
	if (bytes && (!send || !recv))
		return ina_explain(error, -EINVAL,
				   "ina_allreduce: %s is NULL, with count %zu",
				   send ? "recv" : "send", call->count);
	if (send != recv && ina_max(send, recv) - ina_min(send, recv) < bytes)
		return ina_explain(
			error, -EINVAL,
			"ina_allreduce: send and recv overlap; pass the same buffer or separate ones");
	return 0;
}

static int check_process(struct ina_comm *comm)
{
	if (!inherited(comm))
		return 0;
	return ina_explain(
		comm->error, -EBADF,
		"this rank is process %d; a child of fork() cannot use its job",
		comm->pid);
}

static int repeat_failure(struct ina_comm *comm)
{
	strcpy(comm->error, comm->failure_text);
	return comm->failure;
}

/* With the lock held. The first failure is the one that stays. */
static void fail(struct ina_comm *comm, int err, const char *text)
{
	struct ina_owner *owner = comm->channel.owner;

	if (comm->failure)
		return;
	comm->failure = ina_explain(comm->failure_text, err, "%s", text);
	if (owner && !comm->left)
		owner->ops->abort(owner);
}

/* With the lock held. */
static void fail_as_owner(struct ina_comm *comm, int err)
{
	struct ina_owner *owner = comm->channel.owner;
	char text[INA_ERROR_BYTES] = "";
	struct ina_fault fault = {};

	if (err == -EINTR) {
		fail(comm, err,
		     "a signal interrupted the collective, so the job is aborted");
		return;
	}
	owner->ops->fault(owner, &fault, text);
	ina_explain_calls(&fault, text);
	fail(comm, err, *text ? text : strerror(-err));
}

static int begin_collective(struct ina_comm *comm, struct ina_call *call)
{
	int err;

	take_lock();
	err = check_process(comm) ?: check_call(call, comm->error);
	if (!err && comm->failure)
		err = repeat_failure(comm);
	if (!err && comm->busy)
		err = ina_explain(
			comm->error, -EBUSY,
			"another thread is in a collective of this job; ranks must agree on their order, so call one at a time");
	if (!err)
		comm->busy = true;
	call->priority = comm->priority;
	drop_lock();
	return err;
}

static int end_collective(struct ina_comm *comm, int err)
{
	take_lock();
	if (err) {
		fail_as_owner(comm, err);
		err = repeat_failure(comm);
	}
	comm->busy = false;
	pthread_cond_broadcast(&comm->idle);
	drop_lock();
	return err;
}

int ina_allreduce(struct ina_comm *comm, const void *send, void *recv,
		  size_t count, enum ina_type type, enum ina_op op)
{
	struct ina_call call = { send, recv, count, type, op, 0 };
	int err;

	if (!comm)
		return no_comm(__func__);
	err = begin_collective(comm, &call);
	if (err)
		return err;
	if (comm->channel.owner) {
		err = ina_run_allreduce(&comm->channel, &call);
		if (comm->logging)
			ina_log_changes(&comm->log, comm->channel.owner);
	} else if (count && send != recv) {
		memcpy(recv, send, count * ina_formats[type].bytes);
	}
	return end_collective(comm, err);
}

int ina_set_priority(struct ina_comm *comm, int priority)
{
	int err;

	if (!comm)
		return no_comm(__func__);
	take_lock();
	err = check_process(comm);
	if (!err && (priority < 0 || priority > UINT8_MAX))
		err = ina_explain(
			comm->error, -EINVAL,
			"ina_set_priority: priority is %d; give 1 to 255, or 0 for the default",
			priority);
	if (!err)
		comm->priority = priority;
	drop_lock();
	return err;
}

/* With the lock held. */
static int read_info(struct ina_comm *comm, struct ina_info *info)
{
	struct ina_owner *owner = comm->channel.owner;

	if (check_process(comm))
		return -EBADF;
	if (comm->left)
		return repeat_failure(comm);
	*info = (struct ina_info){
		.state = comm->failure ? INA_STATE_FAILED : INA_STATE_OPEN,
		.size = 1,
	};
	if (owner)
		owner->ops->info(owner, info);
	return 0;
}

int ina_get_info(const struct ina_comm *handle, struct ina_info *info,
		 size_t size)
{
	/* Only the last error changes. */
	struct ina_comm *comm = (struct ina_comm *)handle;
	struct ina_info known;
	int err;

	if (!comm)
		return no_comm(__func__);
	if (!info)
		return ina_explain(comm->error, -EINVAL,
				   "ina_get_info: info is NULL");
	take_lock();
	err = read_info(comm, &known);
	drop_lock();
	if (err)
		return err;
	memset(info, 0, size);
	memcpy(info, &known, ina_min(size, sizeof(known)));
	return 0;
}

void ina_abort(struct ina_comm *comm)
{
	if (!comm || inherited(comm))
		return;
	take_lock();
	fail(comm, -ECONNABORTED, "this rank aborted the job with ina_abort()");
	drop_lock();
}

/* With the lock held, which it drops while it waits. */
static void leave(struct ina_comm *comm)
{
	struct ina_owner *owner = comm->channel.owner;

	if (comm->left || inherited(comm))
		return;
	if (comm->busy)
		fail(comm, -ECONNABORTED,
		     "another thread called ina_destroy(), so the job is aborted");
	comm->left = true;
	fail(comm, -EPIPE, "this rank has left the job");
	while (comm->busy)
		pthread_cond_wait(&comm->idle, &lock);
	if (!owner)
		return;
	drop_lock();
	if (comm->logging)
		ina_log_end(&comm->log, owner);
	owner->ops->close(owner);
	take_lock();
}

void ina_destroy(struct ina_comm *comm)
{
	bool keep;

	if (!comm)
		return;
	take_lock();
	/* The interrupted thread will ask this handle what went wrong. */
	keep = comm->busy || comm->left;
	leave(comm);
	if (!keep) {
		LIST_REMOVE(comm, link);
		free(comm);
	}
	drop_lock();
}

__attribute__((constructor)) static void guard_fork(void)
{
	pthread_atfork(take_lock, drop_lock, drop_lock);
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
		if (!comm->busy)
			leave(comm);
	drop_lock();
}
