// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A blocking call. Another rank may come only once it has a message that this one
 * began to send, and MPI sends only while it is called. So this thread never
 * sleeps in libina, where a signal would also end the job. It polls both libina
 * and MPI for a small call, and leaves all else to libina's thread.
 */
#include <lib/api/request.h>
#include <sched.h>
#include <semaphore.h>

#include <common/clock.h>

#include "shim.h"

/* Beside a longer wait, waking libina's thread costs nothing. */
#define POLL_NS 10000000
#define PROGRESS_NS 500000

struct polling {
	const struct shim_comm *comm;
	uint64_t until;
	unsigned int polls;
};

/* MPI may yield too, and a second yield would delay the next poll of libina. */
static bool poll_mpi(void *arg)
{
	struct polling *polling = arg;

	if (polling->polls++ % 2)
		shim_progress(polling->comm);
	else
		sched_yield();
	return now_ns() < polling->until;
}

static void post(void *ended, int err)
{
	sem_post(ended);
}

static bool ends_soon(sem_t *ended)
{
	uint64_t ns = now_ns() + PROGRESS_NS;
	struct timespec when = { ns / 1000000000, ns % 1000000000 };

	return !sem_clockwait(ended, CLOCK_MONOTONIC, &when);
}

static int run(struct shim_call *call)
{
	const struct shim_comm *comm = call->comm;
	struct polling polling = { comm, .until = now_ns() + POLL_NS };
	struct ina_collective collective = call->ina;
	struct ina_request *request;
	sem_t ended;
	int err;

	sem_init(&ended, 0, 0);
	collective.done = post;
	collective.done_arg = &ended;
	err = ina_start_polling(comm->ina, &collective, poll_mpi, &polling,
				&request);
	if (!err) {
		while (!ends_soon(&ended))
			shim_progress(comm);
		err = ina_wait(request);
	}
	sem_destroy(&ended);
	if (!err)
		return MPI_SUCCESS;
	return shim_explain(shim_names[call->kind], comm,
			    ina_last_error(comm->ina));
}

int shim_run(struct shim_call *call)
{
	return shim_unstage(call, shim_stage(call) ?: run(call));
}
