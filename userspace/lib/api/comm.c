// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The communicators' lock, their errors, and the calls that read or set their state. */
#include <errno.h>

#include "comm.h"
#include "lib/collective/tag.h"
#include "lib/transport/relayed.h"
#include "util/text.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread char thread_error[INA_ERROR_BYTES];

/* Per thread, so that no other thread overwrites a text that is being read. */
static __thread struct {
	const struct ina_comm *comm;
	int failure; /* of the job at that time */
	char text[INA_ERROR_BYTES];
} last_error;

void ina_comm_lock(void)
{
	pthread_mutex_lock(&lock);
}

bool ina_comm_trylock(void)
{
	return !pthread_mutex_trylock(&lock);
}

void ina_comm_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void ina_comm_sleep(pthread_cond_t *cond)
{
	pthread_cond_wait(cond, &lock);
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
	ina_explain_call_mismatch(&fault, text);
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
	if (!comm || ina_comm_inherited(comm))
		return;
	ina_comm_lock();
	ina_comm_fail(comm, -ECONNABORTED,
		      "this rank aborted the job with ina_abort()");
	ina_comm_unlock();
}
