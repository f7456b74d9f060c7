// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include <common/macros.h>

#include "shim.h"

#define PROGRESS_NS 500000

enum number {
	SIGNED,
	UNSIGNED, /* its sums have a signed one's bits, but its order has not */
	REAL,
	COMPLEX, /* its sums are those of its two parts */
};

static const struct type {
	MPI_Datatype mpi;
	enum number number;
} types[] = {
	{ MPI_FLOAT, REAL },
	{ MPI_DOUBLE, REAL },
	{ MPI_REAL, REAL },
	{ MPI_DOUBLE_PRECISION, REAL },
	{ MPI_INT, SIGNED },
	{ MPI_LONG, SIGNED },
	{ MPI_LONG_LONG, SIGNED },
	{ MPI_INT32_T, SIGNED },
	{ MPI_INT64_T, SIGNED },
	{ MPI_INTEGER, SIGNED },
	{ MPI_UNSIGNED, UNSIGNED },
	{ MPI_UNSIGNED_LONG, UNSIGNED },
	{ MPI_UNSIGNED_LONG_LONG, UNSIGNED },
	{ MPI_UINT32_T, UNSIGNED },
	{ MPI_UINT64_T, UNSIGNED },
	{ MPI_C_FLOAT_COMPLEX, COMPLEX },
	{ MPI_C_DOUBLE_COMPLEX, COMPLEX },
};

struct call {
	struct ina_collective ina;
	size_t bytes;
	bool float_sum;
};

static const struct type *find_type(MPI_Datatype mpi)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].mpi == mpi)
			return &types[i];
	return NULL;
}

/* False if libina has no such call. */
static bool translate(struct call *call, int count, MPI_Datatype datatype,
		      MPI_Op op)
{
	const struct type *type = find_type(datatype);
	bool ordered = op == MPI_MIN || op == MPI_MAX, floats;
	int size, parts;

	if (!type || count <= 0 || (op != MPI_SUM && !ordered) ||
	    (ordered &&
	     (type->number == UNSIGNED || type->number == COMPLEX)) ||
	    PMPI_Type_size(datatype, &size))
		return false;
	floats = type->number >= REAL;
	parts = type->number == COMPLEX ? 2 : 1;
	if (size == 4 * parts)
		call->ina.type = floats ? INA_FLOAT32 : INA_INT32;
	else if (size == 8 * parts)
		call->ina.type = floats ? INA_FLOAT64 : INA_INT64;
	else
		return false;
	call->ina.op = op == MPI_MIN ? INA_MIN :
		       op == MPI_MAX ? INA_MAX :
				       INA_SUM;
	call->ina.count = (size_t)count * parts;
	call->bytes = (size_t)count * size;
	call->float_sum = floats && !ordered;
	return true;
}

static bool is_worth_it(const struct shim_settings *settings,
			const struct call *call)
{
	return settings->mode != SHIM_OFF &&
	       call->bytes >= (size_t)settings->min_bytes &&
	       !(call->float_sum && settings->float_sums_by_mpi);
}

static void ring(void *ended, int err)
{
	sem_post(ended);
}

static bool ends_soon(sem_t *ended)
{
	struct timespec when;

	clock_gettime(CLOCK_MONOTONIC, &when);
	when.tv_nsec += PROGRESS_NS;
	when.tv_sec += when.tv_nsec / 1000000000;
	when.tv_nsec %= 1000000000;
	return !sem_clockwait(ended, CLOCK_MONOTONIC, &when);
}

/*
 * Another rank may come only once it has a message that this one began to send,
 * and MPI sends only while it is called. So libina's thread does the work. It
 * also takes no signals, which must not end an MPI call.
 */
static int run(const struct shim_comm *comm, struct ina_collective *collective)
{
	struct ina_request *request;
	sem_t ended;
	int err;

	sem_init(&ended, 0, 0);
	collective->done = ring;
	collective->done_arg = &ended;
	err = ina_start(comm->ina, collective, sizeof(*collective), &request);
	if (!err) {
		while (!ends_soon(&ended))
			shim_progress(comm);
		err = ina_wait(request);
	}
	sem_destroy(&ended);
	return err ? shim_fail(comm, ina_last_error(comm->ina)) : MPI_SUCCESS;
}

static int run_staged(const struct shim_comm *comm, struct call *call,
		      int count, MPI_Datatype datatype)
{
	void *recv = call->ina.recv, *staged = malloc(call->bytes);
	int err;

	if (!staged)
		return shim_fail(comm, "out of memory");
	err = shim_copy(comm, staged, call->ina.send, count, datatype);
	call->ina.send = call->ina.recv = staged;
	err = err ?: run(comm, &call->ina);
	err = err ?: shim_copy(comm, recv, staged, count, datatype);
	free(staged);
	return err;
}

int MPI_Allreduce(const void *send, void *recv, int count,
		  MPI_Datatype datatype, MPI_Op op, MPI_Comm mpi)
{
	struct call call = { .ina.send = send == MPI_IN_PLACE ? recv : send,
			     .ina.recv = recv };
	struct shim_comm *comm;
	int err;

	if (mpi == MPI_COMM_NULL || recv == MPI_IN_PLACE ||
	    !translate(&call, count, datatype, op))
		return PMPI_Allreduce(send, recv, count, datatype, op, mpi);
	err = shim_comm_of(mpi, &comm);
	if (!err && !comm->ina && is_worth_it(&comm->settings, &call))
		err = shim_join(comm);
	if (err)
		return err;
	if (!is_worth_it(&comm->settings, &call))
		return PMPI_Allreduce(send, recv, count, datatype, op, mpi);
	if (shim_in_reach(call.ina.send) && shim_in_reach(recv))
		return run(comm, &call.ina);
	return run_staged(comm, &call, count, datatype);
}
