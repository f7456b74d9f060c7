// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Buffers that libina cannot use as they are: those of a derived type, and those
 * in a GPU's memory, which an MPI that knows GPUs takes also on only some of the
 * ranks. MPI copies both, in a message from this rank to itself.
 */
#include <errno.h>
#include <linux/futex.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "staging.h"

/*
 * Whether the CPU can read @buffer. A futex requeue of no waiters only reads
 * the word, and fails with EFAULT if it cannot.
 */
static bool is_readable(const void *buffer)
{
	int other = 0;

	return syscall(SYS_futex, (uintptr_t)buffer & -sizeof(int),
		       FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, 0) >= 0 ||
	       errno != EFAULT;
}

static bool has_input(const struct shim_call *call)
{
	return call->kind != SHIM_BCAST || call->root == call->comm->rank;
}

static bool has_output(const struct shim_call *call)
{
	if (call->kind == SHIM_BCAST)
		return call->root != call->comm->rank;
	return call->kind != SHIM_REDUCE || call->root == call->comm->rank;
}

/* Threads that complete requests may copy at once, so each copy has its tag. */
static int copy(const struct shim_call *call, bool inward)
{
	static atomic_uint copies;
	MPI_Datatype type = call->packed ? MPI_PACKED : call->type;
	int count = call->packed ? (int)call->bytes : (int)call->count;
	int tag = copies++ % SHIM_IDLE_TAG;

	if (inward)
		return PMPI_Sendrecv(call->ina.send, call->count, call->type, 0,
				     tag, call->staged, count, type, 0, tag,
				     call->comm->alone, MPI_STATUS_IGNORE);
	return PMPI_Sendrecv(call->staged, count, type, 0, tag, call->recv,
			     call->count, call->type, 0, tag, call->comm->alone,
			     MPI_STATUS_IGNORE);
}

int shim_stage(struct shim_call *call)
{
	bool in_place = call->kind == SHIM_BCAST || call->send == MPI_IN_PLACE;
	int err;

	call->ina.send = in_place ? call->recv : call->send;
	call->ina.recv = call->recv;
	if (!call->bytes ||
	    (!call->packed && is_readable(call->ina.send) &&
	     (in_place || !has_output(call) || is_readable(call->recv))))
		return MPI_SUCCESS;
	call->staged = malloc(call->bytes);
	if (!call->staged)
		return MPI_ERR_NO_MEM;
	err = has_input(call) ? copy(call, true) : MPI_SUCCESS;
	call->ina.send = call->ina.recv = call->staged;
	return err;
}

int shim_unstage(struct shim_call *call, int err)
{
	if (!err && call->staged && has_output(call))
		err = copy(call, false);
	free(call->staged);
	return err;
}
