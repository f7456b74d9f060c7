// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "progress.h"
#include "util/text.h"

static __thread const struct ina_comm *calling_back;

bool ina_in_callback(const struct ina_comm *comm)
{
	return calling_back == comm;
}

bool ina_requests_pending(const struct ina_comm *comm)
{
	const struct ina_request *oldest = STAILQ_FIRST(&comm->requests);

	return oldest && (!oldest->has_result || STAILQ_NEXT(oldest, link));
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
	request->has_result = true;
	if (args->done) {
		ina_comm_unlock();
		calling_back = comm;
		args->done(args->done_arg, result);
		calling_back = outer;
		ina_comm_lock();
	}
	STAILQ_REMOVE_HEAD(&comm->requests, link);
	ina_membership_progress(comm->membership,
				!STAILQ_EMPTY(&comm->requests));
	request->ended = true;
	if (request->detached)
		free(request);
	pthread_cond_broadcast(&comm->changed);
}

static void on_collective_end(void *context)
{
	struct ina_comm *comm = context;

	if (comm->logging && comm->channel.owner)
		ina_log_changes(&comm->log, comm->channel.owner);
	ina_comm_lock();
	end_oldest(comm, 0);
	ina_comm_unlock();
}

void ina_progress_init(struct ina_comm *comm)
{
	comm->pipeline->channel = comm->channel;
	comm->pipeline->ended = on_collective_end;
	comm->pipeline->context = comm;
	STAILQ_INIT(&comm->requests);
	pthread_cond_init(&comm->changed, NULL);
	pthread_cond_init(&comm->work, NULL);
}

/* With the lock held. Posts @next, or with NULL completes the oldest message. */
static void post_or_complete(struct ina_comm *comm, struct ina_request *next)
{
	int err;

	if (next)
		comm->unposted = STAILQ_NEXT(next, link);
	ina_comm_unlock();
	err = next ? ina_post_collective(comm->pipeline, &next->call) :
		     ina_complete_oldest(comm->pipeline);
	ina_comm_lock();
	if (!err) {
		ina_membership_progress(comm->membership,
					!STAILQ_EMPTY(&comm->requests));
		return;
	}
	ina_comm_fail_as_owner(comm, err);
	while (!STAILQ_EMPTY(&comm->requests))
		end_oldest(comm, comm->failure);
}

/*
 * With the lock held. Posts and completes messages until the request @only has
 * ended, or with NULL until all have.
 */
static void run_pipeline(struct ina_comm *comm, const struct ina_request *only)
{
	comm->driving = true;
	while (only ? !only->ended : !STAILQ_EMPTY(&comm->requests)) {
		struct ina_request *next = comm->unposted;

		if (comm->failure && next == STAILQ_FIRST(&comm->requests))
			end_oldest(comm, comm->failure);
		else if (comm->failure || (only && next != only))
			post_or_complete(comm, NULL);
		else
			post_or_complete(comm, next);
	}
	comm->driving = false;
}

void ina_request_poll(struct ina_request *request, int (*idle)(void *arg),
		      void *arg)
{
	struct ina_comm *comm = request->comm;
	struct ina_owner *owner = comm->channel.owner;
	bool ready = true;

	comm->driving = true;
	post_or_complete(comm, request);
	while (ready && !request->ended) {
		ina_comm_unlock();
		do
			ready = owner->ops->poll(owner);
		while (!ready && idle(arg));
		ina_comm_lock();
		if (ready)
			post_or_complete(comm, NULL);
	}
	comm->driving = false;
}

static void *progress_thread(void *context)
{
	struct ina_comm *comm = context;

	ina_comm_lock();
	while (!comm->left || !STAILQ_EMPTY(&comm->requests)) {
		if (comm->driving || STAILQ_EMPTY(&comm->requests))
			ina_comm_sleep(&comm->work);
		else
			run_pipeline(comm, NULL);
	}
	ina_comm_unlock();
	return NULL;
}

int ina_progress_start(struct ina_comm *comm)
{
	int err;

	if (comm->has_thread)
		return 0;
	err = ina_thread_start(&comm->thread, "ina-progress",
			       &comm->env.config.affinity, progress_thread,
			       comm);
	if (err)
		return ina_explain(ina_comm_error(comm), -ENOMEM,
				   "cannot start a thread: %s", strerror(err));
	comm->has_thread = true;
	return 0;
}

void ina_progress_stop(struct ina_comm *comm)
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

void ina_request_enqueue(struct ina_comm *comm, struct ina_request *request)
{
	if (STAILQ_EMPTY(&comm->requests))
		ina_membership_progress(comm->membership, true);
	STAILQ_INSERT_TAIL(&comm->requests, request, link);
	if (!comm->unposted)
		comm->unposted = request;
}

int ina_request_await(struct ina_request *request, bool driver)
{
	struct ina_comm *comm = request->comm;

	comm->waiters++;
	if (driver)
		run_pipeline(comm, request);
	if (driver && !STAILQ_EMPTY(&comm->requests))
		pthread_cond_signal(&comm->work);
	while (!request->ended)
		ina_comm_sleep(&comm->changed);
	comm->waiters--;
	if (comm->left)
		pthread_cond_broadcast(&comm->changed);
	return request->result ? ina_comm_repeat_failure(comm) : 0;
}
