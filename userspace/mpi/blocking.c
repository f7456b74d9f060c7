// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Another rank may enter the collective only after it has received a message
 * that this one began to send, and MPI sends only while it is called. So this
 * thread never sleeps in libina, where a signal would also end the job. It
 * polls both libina and MPI for a small call, and leaves any other to libina's
 * thread.
 */
#include <stdint.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>

#include <util/clock.h>

#include "blocking.h"
#include "comm.h"
#include "report.h"
#include "staging.h"

/* How long to poll. After that, waking libina's thread adds little to the wait. */
#define POLL_NS 10000000
#define PROGRESS_NS 500000
/*
 * The most 32-bit words of all ranks in run_gathered(). As doubles they fit the
 * least MTU.
 */
#define GATHERED_WORDS 56

struct polling {
	const struct shim_comm *comm;
	uint64_t until;
	unsigned int polls;
};

/* MPI may yield too, and a second yield would delay the next poll of libina. */
static int poll_mpi(void *arg)
{
	struct polling *polling = arg;

	if (polling->polls++ % 2)
		shim_progress(polling->comm);
	else
		sched_yield();
	return ina_now_ns() < polling->until;
}

static void post(void *ended, int err)
{
	sem_post(ended);
}

static bool ends_soon(sem_t *ended)
{
	uint64_t ns = ina_now_ns() + PROGRESS_NS;
	struct timespec when = { ns / INA_SECOND, ns % INA_SECOND };

	return !sem_clockwait(ended, CLOCK_MONOTONIC, &when);
}

static int run(const struct shim_call *call, struct ina_collective collective)
{
	const struct shim_comm *comm = call->comm;
	struct polling polling = { comm, .until = ina_now_ns() + POLL_NS };
	struct ina_request *request;
	sem_t ended;
	int err;

	sem_init(&ended, 0, 0);
	collective.done = post;
	collective.done_arg = &ended;
	err = ina_start_polling(comm->ina, &collective, sizeof(collective),
				poll_mpi, &polling, &request);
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

static bool has_few_integers(const struct shim_call *call)
{
	return call->kind == SHIM_ALLREDUCE &&
	       (call->ina.type == INA_INT32 || call->ina.type == INA_INT64) &&
	       call->bytes * call->comm->size <=
		       GATHERED_WORDS * sizeof(uint32_t);
}

/*
 * A switch answers a float sum itself, while integers take a second round trip to
 * their reducer. So each rank puts its words in a part of its own of an array of
 * zeros, whose exact sum as doubles gives every rank all parts to reduce.
 */
static int run_gathered(const struct shim_call *call)
{
	size_t part = call->bytes / sizeof(uint32_t);
	size_t count = part * call->comm->size;
	uint32_t words[GATHERED_WORDS] __attribute__((aligned(8))) = {};
	double sums[GATHERED_WORDS];
	int err;

	memcpy(words + part * call->comm->rank, call->ina.send, call->bytes);
	for (size_t i = 0; i < count; i++)
		sums[i] = words[i];
	err = run(call, (struct ina_collective){ .type = INA_FLOAT64,
						 .precision = 64,
						 .send = sums,
						 .recv = sums,
						 .count = count });
	if (err)
		return err;
	for (size_t i = 0; i < count; i++)
		words[i] = sums[i];
	for (size_t i = part; !err && i < count; i += part)
		err = PMPI_Reduce_local(words + i, words, call->count,
					call->type, call->op);
	memcpy(call->ina.recv, words, call->bytes);
	return err;
}

int shim_run(struct shim_call *call)
{
	int err = shim_stage(call);

	if (!err)
		err = has_few_integers(call) ? run_gathered(call) :
					       run(call, call->ina);
	return shim_unstage(call, err);
}
