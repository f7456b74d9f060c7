// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A nonblocking call is a generalized request, so every way to wait for it works.
 * libina's thread may not call MPI to complete it, unless the program asked for
 * MPI_THREAD_MULTIPLE. It only sets a flag, which MPI polls while it waits: MPICH
 * through the request, and Open MPI through a callback of its progress engine.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "comm.h"
#include "report.h"
#include "request.h"
#include "staging.h"

struct request {
	/* Holds a reference to its communicator until deliver(). */
	struct shim_call call;
	MPI_Request mpi;
	atomic_bool ended;

	TAILQ_ENTRY(request) link;
};

/* The lock guards the list, and is never held while MPI is called. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, request) incomplete = TAILQ_HEAD_INITIALIZER(incomplete);
static atomic_int incomplete_count;

/* On libina's thread. The request may be gone once it has ended. */
static void done(void *arg, int err)
{
	struct request *request = arg;
	struct shim_comm *comm = request->call.comm;

	if (err)
		request->call.err = shim_explain(shim_names[request->call.kind],
						 comm,
						 ina_last_error(comm->ina));
	comm->in_flight--;
	request->ended = true;
}

/* May call MPI, so it must not run inside MPI's progress engine. */
static void deliver(struct shim_call *call)
{
	if (!call->comm)
		return;
	call->err = shim_unstage(call, call->err);
	shim_comm_put(call->comm);
	call->comm = NULL;
}

static int query(void *arg, MPI_Status *status)
{
	struct request *request = arg;

	deliver(&request->call);
	PMPI_Status_set_elements(status, MPI_BYTE, 0);
	PMPI_Status_set_cancelled(status, false);
	status->MPI_SOURCE = MPI_ANY_SOURCE;
	status->MPI_TAG = MPI_ANY_TAG;
	status->MPI_ERROR = request->call.err;
	return request->call.err;
}

static int release(void *request)
{
	free(request);
	return MPI_SUCCESS;
}

/* MPI forbids cancelling a collective. */
static int cancel(void *request, int complete)
{
	return MPI_ERR_REQUEST;
}

static struct request *take_ended(void)
{
	struct request *request;

	pthread_mutex_lock(&lock);
	TAILQ_FOREACH(request, &incomplete, link)
		if (request->ended)
			break;
	if (request) {
		TAILQ_REMOVE(&incomplete, request, link);
		incomplete_count--;
	}
	pthread_mutex_unlock(&lock);
	return request;
}

/* MPI busy-polls, and libina's thread may need this CPU. */
int shim_poll_requests(void)
{
	struct request *request;
	int count = 0;

	if (!incomplete_count)
		return 0;
	for (; (request = take_ended()); count++)
		PMPI_Grequest_complete(request->mpi);
	if (!count)
		sched_yield();
	return count;
}

#ifdef OPEN_MPI
static int (*register_callback)(int (*callback)(void));

/* Not linked, since the name of its library changes with each release. */
__attribute__((constructor)) static void find_progress_engine(void)
{
	register_callback = dlsym(RTLD_DEFAULT, "opal_progress_register");
}

bool shim_can_start(void)
{
	return register_callback;
}

/* Open MPI keeps a callback once, however often it is registered. */
static int make_handle(struct request *request)
{
	if (register_callback(shim_poll_requests))
		return MPI_ERR_NO_MEM;
	return PMPI_Grequest_start(query, release, cancel, request,
				   &request->mpi);
}
#else
/* MPICH moves no messages while it polls a request. */
static int poll_one(void *arg, MPI_Status *status)
{
	struct request *request = arg;

	if (!shim_poll_requests() && request->call.comm)
		shim_progress(request->call.comm);
	return MPI_SUCCESS;
}

/* MPICH calls this again until the requests are complete. */
static int poll_some(int count, void **args, double timeout, MPI_Status *status)
{
	return poll_one(args[0], status);
}

bool shim_can_start(void)
{
	return true;
}

static int make_handle(struct request *request)
{
	return PMPIX_Grequest_start(query, release, cancel, poll_one, poll_some,
				    request, &request->mpi);
}
#endif

/* If libina refuses the call, the error comes when the request completes. */
int shim_start(const struct shim_call *given)
{
	struct request *request = calloc(1, sizeof(*request));
	struct shim_call *call;
	int err;

	if (!request)
		return MPI_ERR_NO_MEM;
	call = &request->call;
	*call = *given;
	err = shim_stage(call) ?: make_handle(request);
	if (err) {
		shim_unstage(call, err);
		free(request);
		return err;
	}
	pthread_mutex_lock(&lock);
	TAILQ_INSERT_TAIL(&incomplete, request, link);
	incomplete_count++;
	pthread_mutex_unlock(&lock);
	*call->request = request->mpi;
	call->comm->references++;
	call->comm->in_flight++;
	call->ina.done = done;
	call->ina.done_arg = request;
	err = ina_start(call->comm->ina, &call->ina, sizeof(call->ina), NULL);
	if (err)
		done(request, err);
	return MPI_SUCCESS;
}
