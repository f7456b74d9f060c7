// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An MPI that knows GPUs takes buffers in their memory, also on only some of the
 * ranks. Then it can copy them too, in a message from this rank to itself.
 */
#include <errno.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

/* Moving no waiters does nothing but read the word. */
bool shim_in_reach(const void *buffer)
{
	int other = 0;

	return syscall(SYS_futex, (uintptr_t)buffer & -sizeof(int),
		       FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, &other, 0) >= 0 ||
	       errno != EFAULT;
}

int shim_copy(const struct shim_comm *comm, void *to, const void *from,
	      int count, MPI_Datatype type)
{
	int err = PMPI_Sendrecv(from, count, type, 0, 0, to, count, type, 0, 0,
				comm->alone, MPI_STATUS_IGNORE);

	if (err)
		PMPI_Comm_call_errhandler(comm->mpi, err);
	return err;
}
