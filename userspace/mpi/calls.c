// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* MPI's entry points for C. */
#include <err.h>
#include <string.h>

#include "blocking.h"
#include "choice.h"
#include "comm.h"
#include "report.h"
#include "request.h"

#ifdef OPEN_MPI
#define OTHER_MPI "MPICH"
#define OTHER_SHIM "libina-mpich.so"
#else
#define OTHER_MPI "Open MPI"
#define OTHER_SHIM "libina-mpi.so"
#endif

/*
 * Exits if the program uses the other MPI: their handles differ, so any further
 * call would crash.
 */
static void refuse_other_mpi(void)
{
	char version[8192]; /* the larger MPI_MAX_LIBRARY_VERSION_STRING */
	int length;

	if (!PMPI_Get_library_version(version, &length) &&
	    !strncmp(version, OTHER_MPI, strlen(OTHER_MPI)))
		errx(1, "ina: this program uses %s; preload %s instead",
		     OTHER_MPI, OTHER_SHIM);
}

int MPI_Init(int *argc, char ***argv)
{
	refuse_other_mpi();
	return PMPI_Init(argc, argv) ?: shim_begin();
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
	refuse_other_mpi();
	return PMPI_Init_thread(argc, argv, required, provided) ?: shim_begin();
}

int MPI_Comm_free(MPI_Comm *mpi)
{
	return shim_comm_free(mpi, PMPI_Comm_free);
}

int MPI_Comm_disconnect(MPI_Comm *mpi)
{
	return shim_comm_free(mpi, PMPI_Comm_disconnect);
}

/* False if the call is left to MPI. */
static bool carry(struct shim_call *call)
{
	if (!shim_choose(call))
		return false;
	if (!call->err)
		call->err = shim_raise(call->comm, call->request ?
							   shim_start(call) :
							   shim_run(call));
	return true;
}

int MPI_Barrier(MPI_Comm mpi)
{
	struct shim_call call = { .kind = SHIM_BARRIER, .mpi = mpi };

	return carry(&call) ? call.err : PMPI_Barrier(mpi);
}

/* The members that come from arguments of the same name. */
#define BUFFER .mpi = mpi, .recv = recv, .count = count, .type = type
#define REDUCTION BUFFER, .send = send, .op = op

int MPI_Allreduce(const void *send, void *recv, int count, MPI_Datatype type,
		  MPI_Op op, MPI_Comm mpi)
{
	struct shim_call call = { SHIM_ALLREDUCE, REDUCTION };

	if (carry(&call))
		return call.err;
	return PMPI_Allreduce(send, recv, count, type, op, mpi);
}

int MPI_Iallreduce(const void *send, void *recv, int count, MPI_Datatype type,
		   MPI_Op op, MPI_Comm mpi, MPI_Request *request)
{
	struct shim_call call = { SHIM_IALLREDUCE, REDUCTION,
				  .request = request };

	if (carry(&call))
		return call.err;
	return PMPI_Iallreduce(send, recv, count, type, op, mpi, request);
}

int MPI_Reduce(const void *send, void *recv, int count, MPI_Datatype type,
	       MPI_Op op, int root, MPI_Comm mpi)
{
	struct shim_call call = { SHIM_REDUCE, REDUCTION, .root = root };

	if (carry(&call))
		return call.err;
	return PMPI_Reduce(send, recv, count, type, op, root, mpi);
}

int MPI_Bcast(void *recv, int count, MPI_Datatype type, int root, MPI_Comm mpi)
{
	struct shim_call call = { SHIM_BCAST, BUFFER, .root = root };

	if (carry(&call))
		return call.err;
	return PMPI_Bcast(recv, count, type, root, mpi);
}

/* Ranks may mix these with the calls above in one collective. */
#if MPI_VERSION >= 4
int MPI_Allreduce_c(const void *send, void *recv, MPI_Count count,
		    MPI_Datatype type, MPI_Op op, MPI_Comm mpi)
{
	struct shim_call call = { SHIM_ALLREDUCE, REDUCTION };

	if (carry(&call))
		return call.err;
	return PMPI_Allreduce_c(send, recv, count, type, op, mpi);
}

int MPI_Iallreduce_c(const void *send, void *recv, MPI_Count count,
		     MPI_Datatype type, MPI_Op op, MPI_Comm mpi,
		     MPI_Request *request)
{
	struct shim_call call = { SHIM_IALLREDUCE, REDUCTION,
				  .request = request };

	if (carry(&call))
		return call.err;
	return PMPI_Iallreduce_c(send, recv, count, type, op, mpi, request);
}

int MPI_Reduce_c(const void *send, void *recv, MPI_Count count,
		 MPI_Datatype type, MPI_Op op, int root, MPI_Comm mpi)
{
	struct shim_call call = { SHIM_REDUCE, REDUCTION, .root = root };

	if (carry(&call))
		return call.err;
	return PMPI_Reduce_c(send, recv, count, type, op, root, mpi);
}

int MPI_Bcast_c(void *recv, MPI_Count count, MPI_Datatype type, int root,
		MPI_Comm mpi)
{
	struct shim_call call = { SHIM_BCAST, BUFFER, .root = root };

	if (carry(&call))
		return call.err;
	return PMPI_Bcast_c(recv, count, type, root, mpi);
}
#endif

/* This is MPICH's only call on a request that does not poll it. */
#ifndef OPEN_MPI
int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status)
{
	shim_poll_requests();
	return PMPI_Request_get_status(request, flag, status);
}
#endif
