// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Collectives in flight, and who drives them. A blocking call on an idle
 * communicator drives the pipeline itself. All others queue for the progress
 * thread, which the first of them starts, and which sleeps while there are none.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "comm.h"
#include "text.h"

struct ina_request {
	STAILQ_ENTRY(ina_request) link;
	struct ina_comm *comm; /* may be gone, once this has ended */
	struct ina_call call;
	bool detached; /* nobody will wait for it */
	bool settled; /* it has its result, but done() may be running */
	bool ended;
	int result;
};

static __thread const struct ina_comm *calling_back;

bool ina_in_callback(const struct ina_comm *comm)
{
	return calling_back == comm;
}

bool ina_requests_pending(const struct ina_comm *comm)
{
	const struct ina_request *oldest = STAILQ_FIRST(&comm->requests);

	return oldest && (!oldest->settled || STAILQ_NEXT(oldest, link));
}

/* With the lock held, which it drops for the callback. */
static void end_oldest(struct ina_comm *comm, int result)
{
	struct ina_request *request = STAILQ_FIRST(&comm->requests);
	const struct ina_collective *args = &request->call.args;
	const struct ina_comm *outer = calling_back;

	if (comm->unposted == request)
		comm->unposted = STAILQ_NEXT(request, link);
	request->result = result;
	request->settled = true;
	if (args->done) {
		ina_comm_unlock();
		calling_back = comm;
		args->done(args->done_arg, result);
		calling_back = outer;
		ina_comm_lock();
	}
	STAILQ_REMOVE_HEAD(&comm->requests, link);
	request->ended = true;
	if (request->detached)
		free(request);
	pthread_cond_broadcast(&comm->changed);
}

static void succeed(void *context)
{
	struct ina_comm *comm = context;

	if (comm->logging && comm->channel.owner)
		ina_log_changes(&comm->log, comm->channel.owner);
	ina_comm_lock();
	end_oldest(comm, 0);
	ina_comm_unlock();
}

void ina_requests_init(struct ina_comm *comm)
{
	comm->pipeline->channel = comm->channel;
	comm->pipeline->ended = succeed;
	comm->pipeline->context = comm;
	STAILQ_INIT(&comm->requests);
	pthread_cond_init(&comm->changed, NULL);
	pthread_cond_init(&comm->work, NULL);
}

/* With the lock held. Posts @next, or with NULL waits for the oldest message. */
static void step(struct ina_comm *comm, struct ina_request *next)
{
	int err;

	if (next)
		comm->unposted = STAILQ_NEXT(next, link);
	ina_comm_unlock();
	err = next ? ina_pipeline_add(comm->pipeline, &next->call) :
		     ina_pipeline_retire(comm->pipeline);
	ina_comm_lock();
	if (!err)
		return;
	ina_comm_fail_as_owner(comm, err);
	while (!STAILQ_EMPTY(&comm->requests))
		end_oldest(comm, comm->failure);
}

/* With the lock held. Until @only has ended, or with NULL until all have. */
static void drive(struct ina_comm *comm, const struct ina_request *only)
{
	comm->driving = true;
	while (only ? !only->ended : !STAILQ_EMPTY(&comm->requests)) {
		struct ina_request *next = comm->unposted;

		if (comm->failure && next == STAILQ_FIRST(&comm->requests))
			end_oldest(comm, comm->failure);
		else if (comm->failure || (only && next != only))
			step(comm, NULL);
		else
			step(comm, next);
	}
	comm->driving = false;
}

static void *make_progress(void *context)
{
	struct ina_comm *comm = context;

	ina_comm_lock();
	while (!comm->left || !STAILQ_EMPTY(&comm->requests)) {
		if (comm->driving || STAILQ_EMPTY(&comm->requests))
			ina_comm_sleep(&comm->work);
		else
			drive(comm, NULL);
	}
	ina_comm_unlock();
	return NULL;
}

/* Signals are the application's: the thread starts with all of them blocked. */
static int need_thread(struct ina_comm *comm)
{
	sigset_t all, before;
	int err;

	if (comm->has_thread)
		return 0;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&comm->thread, NULL, make_progress, comm);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (err)
		return ina_explain(ina_comm_error(comm), -ENOMEM,
				   "cannot start a thread: %s", strerror(err));
	pthread_setname_np(comm->thread, "ina-progress");
	comm->has_thread = true;
	return 0;
}

void ina_requests_stop(struct ina_comm *comm)
{
	while (comm->waiters || !STAILQ_EMPTY(&comm->requests))
		ina_comm_sleep(&comm->changed);
	if (!comm->has_thread)
		return;
	pthread_cond_signal(&comm->work);
	ina_comm_unlock();
	pthread_join(comm->thread, NULL);
	ina_comm_lock();
}

/* A newer program's members are fine as long as it leaves them 0. */
static int read_collective(struct ina_collective *args,
			   const struct ina_collective *given, size_t size,
			   char *error)
{
	if (!given)
		return ina_explain(error, -EINVAL, "collective is NULL");
	if (size < sizeof(*args))
		return ina_explain(
			error, -EINVAL,
			"size is %zu; give sizeof(struct ina_collective)", size);
	for (size_t i = sizeof(*args); i < size; i++)
		if (((const u8 *)given)[i])
			return ina_explain(
				error, -EINVAL,
				"struct ina_collective sets a member that libina " INA_VERSION
				" does not know; install a newer one");
	*args = *given;
	return 0;
}

/* With the lock held. */
static int prepare(struct ina_comm *comm, struct ina_request *request,
		   const struct ina_collective *given, size_t size)
{
	struct ina_collective args = {};
	char text[INA_ERROR_BYTES];
	int err = ina_comm_check_process(comm);

	if (err)
		return err;
	err = read_collective(&args, given, size, text);
	args.priority = args.priority ?: comm->priority;
	args.precision = args.precision ?: comm->precision;
	if (err || ina_call_prepare(&request->call, &args, comm->channel.rank,
				    comm->channel.size, text))
		return ina_explain(ina_comm_error(comm), -EINVAL, "%s", text);
	request->comm = comm;
	return comm->failure ? ina_comm_repeat_failure(comm) : 0;
}

static void enqueue(struct ina_comm *comm, struct ina_request *request)
{
	STAILQ_INSERT_TAIL(&comm->requests, request, link);
	if (!comm->unposted)
		comm->unposted = request;
}

static int check_may_wait(const struct ina_comm *comm)
{
	if (!ina_in_callback(comm))
		return 0;
	return ina_explain(
		ina_comm_error(comm), -EBUSY,
		"a done() callback cannot wait for a collective of its own job; use ina_start()");
}

static int check_may_block(const struct ina_comm *comm)
{
	if (!comm->blocked || ina_in_callback(comm))
		return check_may_wait(comm);
	return ina_explain(
		ina_comm_error(comm), -EBUSY,
		"another thread is in a collective of this job; ranks must agree on their order, so call one at a time");
}

/* With the lock held. With @driver, this thread does the work. */
static int await(struct ina_request *request, bool driver)
{
	struct ina_comm *comm = request->comm;

	comm->waiters++;
	if (driver)
		drive(comm, request);
	if (driver && !STAILQ_EMPTY(&comm->requests))
		pthread_cond_signal(&comm->work);
	while (!request->ended)
		ina_comm_sleep(&comm->changed);
	comm->waiters--;
	if (comm->left)
		pthread_cond_broadcast(&comm->changed);
	return request->result ? ina_comm_repeat_failure(comm) : 0;
}

int ina_run(struct ina_comm *comm, const struct ina_collective *collective,
	    size_t size)
{
	struct ina_request request = {};
	int err;

	if (!comm)
		return ina_no_comm(__func__);
	ina_comm_lock();
	err = prepare(comm, &request, collective, size) ?: check_may_block(comm);
	if (!err) {
		bool idle = !comm->driving && STAILQ_EMPTY(&comm->requests);

		enqueue(comm, &request);
		comm->blocked = true;
		err = await(&request, idle);
		comm->blocked = false;
	}
	ina_comm_unlock();
	return err;
}

int ina_start(struct ina_comm *comm, const struct ina_collective *collective,
	      size_t size, struct ina_request **out)
{
	struct ina_request *request;
	int err;

	if (out)
		*out = NULL;
	if (!comm)
		return ina_no_comm(__func__);
	request = calloc(1, sizeof(*request));
	ina_comm_lock();
	if (request)
		err = prepare(comm, request, collective, size) ?:
			      need_thread(comm);
	else
		err = ina_explain(ina_comm_error(comm), -ENOMEM,
				  "out of memory");
	if (request && !err) {
		request->detached = !out;
		if (out)
			*out = request;
		enqueue(comm, request);
		pthread_cond_signal(&comm->work);
	} else {
		free(request);
	}
	ina_comm_unlock();
	return err;
}

static int no_request(const char *function)
{
	return ina_explain(ina_thread_error(), -EINVAL, "%s: request is NULL",
			   function);
}

int ina_test(const struct ina_request *request)
{
	int ended;

	if (!request)
		return no_request(__func__);
	ina_comm_lock();
	ended = request->ended ? 1 : ina_comm_check_process(request->comm);
	ina_comm_unlock();
	return ended;
}

int ina_wait(struct ina_request *request)
{
	int err;

	if (!request)
		return no_request(__func__);
	ina_comm_lock();
	if (request->ended)
		err = request->result;
	else
		err = ina_comm_check_process(request->comm) ?:
			      check_may_wait(request->comm)	    ?:
							      await(request, false);
	if (request->ended)
		free(request);
	ina_comm_unlock();
	return err;
}
