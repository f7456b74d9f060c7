// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The calls that begin a collective, and that learn of its end. */
#include <errno.h>
#include <stdlib.h>

#include "progress.h"
#include "util/text.h"

/* Fits in one message at any precision, so posting it never waits. */
#define POLLED_BYTES_MAX (INA_SPAN_BYTES / 8)

/* A program built against a newer header works if it leaves the new members 0. */
static int read_collective(struct ina_collective *args,
			   const struct ina_collective *given, size_t size,
			   char *error)
{
	if (!given)
		return ina_explain(error, -EINVAL, "collective is NULL");
	if (size < sizeof(*args))
		return ina_explain(
			error, -EINVAL,
			"size is %zu; give sizeof(struct ina_collective)",
			size);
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
	if (err ||
	    ina_call_prepare(&request->call, &args, comm->channel.rank,
			     comm->channel.size, comm->channel.fixed, text))
		return ina_explain(ina_comm_error(comm), -EINVAL, "%s", text);
	request->comm = comm;
	return comm->failure ? ina_comm_repeat_failure(comm) : 0;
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

int ina_run(struct ina_comm *comm, const struct ina_collective *collective,
	    size_t size)
{
	struct ina_request request = {};
	int err;

	if (!comm)
		return ina_no_comm(__func__);
	ina_comm_lock();
	err = prepare(comm, &request, collective, size) ?:
							  check_may_block(comm);
	if (!err) {
		bool idle = !comm->driving && STAILQ_EMPTY(&comm->requests);

		ina_request_enqueue(comm, &request);
		comm->blocked = true;
		err = ina_request_await(&request, idle);
		comm->blocked = false;
	}
	ina_comm_unlock();
	return err;
}

/* Not a sum in fixed point: posting that sleeps until its exponents have come back. */
static bool can_poll(const struct ina_comm *comm, const struct ina_call *call)
{
	return !comm->driving && STAILQ_EMPTY(&comm->requests) &&
	       !call->fixed &&
	       ina_max(call->send_bytes, call->recv_bytes) <= POLLED_BYTES_MAX;
}

static int start(const char *function, struct ina_comm *comm,
		 const struct ina_collective *collective, size_t size,
		 int (*idle)(void *arg), void *arg, struct ina_request **out)
{
	struct ina_request *request;
	int err;

	if (out)
		*out = NULL;
	if (!comm)
		return ina_no_comm(function);
	request = calloc(1, sizeof(*request));
	ina_comm_lock();
	if (request)
		err = prepare(comm, request, collective, size) ?:
			      ina_progress_start(comm);
	else
		err = ina_explain(ina_comm_error(comm), -ENOMEM,
				  "out of memory");
	if (request && !err) {
		bool polls = idle && out && can_poll(comm, &request->call);

		request->detached = !out;
		if (out)
			*out = request;
		ina_request_enqueue(comm, request);
		if (polls)
			ina_request_poll(request, idle, arg);
		if (!STAILQ_EMPTY(&comm->requests))
			pthread_cond_signal(&comm->work);
	} else {
		free(request);
	}
	ina_comm_unlock();
	return err;
}

int ina_start(struct ina_comm *comm, const struct ina_collective *collective,
	      size_t size, struct ina_request **out)
{
	return start(__func__, comm, collective, size, NULL, NULL, out);
}

int ina_start_polling(struct ina_comm *comm,
		      const struct ina_collective *collective, size_t size,
		      int (*idle)(void *arg), void *arg,
		      struct ina_request **out)
{
	return start(__func__, comm, collective, size, idle, arg, out);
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
			      check_may_wait(request->comm) ?:
			      ina_request_await(request, false);
	if (request->ended)
		free(request);
	ina_comm_unlock();
	return err;
}
