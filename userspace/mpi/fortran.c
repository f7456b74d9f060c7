// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The Fortran bindings that call PMPI_ functions, and so would bypass the shim:
 * all of Open MPI's, and those of MPICH's mpi_f08 that take no buffer.
 *
 * A handle of mpi_f08 is a structure around the integer of mpif.h, and its last
 * argument may be absent. So one function serves mpif.h, mpi and mpi_f08.
 */
#include <dlfcn.h>

#include "request.h"

#define ALIAS(function, name) \
	extern typeof(function) name __attribute__((alias(#function)))

#ifdef OPEN_MPI
#define BIND(name, capitals)             \
	ALIAS(name, capitals);           \
	ALIAS(name, mpi_##name);         \
	ALIAS(name, mpi_##name##_);      \
	ALIAS(name, mpi_##name##__);     \
	ALIAS(name, mpi_##name##_f08_)
#else
#define BIND(name, capitals) ALIAS(name, mpi_##name##_f08_)
#endif

static void give(MPI_Fint *status, int err)
{
	if (status)
		*status = err;
}

static void init(MPI_Fint *status)
{
	give(status, MPI_Init(NULL, NULL));
}
BIND(init, MPI_INIT);

static void init_thread(const MPI_Fint *required, MPI_Fint *provided,
			MPI_Fint *status)
{
	give(status, MPI_Init_thread(NULL, NULL, *required, provided));
}
BIND(init_thread, MPI_INIT_THREAD);

static void comm_free(MPI_Fint *comm, MPI_Fint *status)
{
	MPI_Comm mpi = PMPI_Comm_f2c(*comm);

	give(status, MPI_Comm_free(&mpi));
	*comm = PMPI_Comm_c2f(mpi);
}
BIND(comm_free, MPI_COMM_FREE);

static void comm_disconnect(MPI_Fint *comm, MPI_Fint *status)
{
	MPI_Comm mpi = PMPI_Comm_f2c(*comm);

	give(status, MPI_Comm_disconnect(&mpi));
	*comm = PMPI_Comm_c2f(mpi);
}
BIND(comm_disconnect, MPI_COMM_DISCONNECT);

static void barrier(const MPI_Fint *comm, MPI_Fint *status)
{
	give(status, MPI_Barrier(PMPI_Comm_f2c(*comm)));
}
BIND(barrier, MPI_BARRIER);

#ifdef OPEN_MPI
static void *in_place, *bottom;

/*
 * Fortran's MPI_IN_PLACE and MPI_BOTTOM are common blocks. Look them up, since
 * an Open MPI without Fortran lacks them.
 */
__attribute__((constructor)) static void find_constants(void)
{
	in_place = dlsym(RTLD_DEFAULT, "mpi_fortran_in_place_");
	bottom = dlsym(RTLD_DEFAULT, "mpi_fortran_bottom_");
}

static void *buffer(void *address)
{
	if (address == bottom)
		return MPI_BOTTOM;
	return address == in_place ? MPI_IN_PLACE : address;
}

static void allreduce(void *send, void *recv, const MPI_Fint *count,
		      const MPI_Fint *type, const MPI_Fint *op,
		      const MPI_Fint *comm, MPI_Fint *status)
{
	give(status, MPI_Allreduce(buffer(send), buffer(recv), *count,
				   PMPI_Type_f2c(*type), PMPI_Op_f2c(*op),
				   PMPI_Comm_f2c(*comm)));
}
BIND(allreduce, MPI_ALLREDUCE);

static void iallreduce(void *send, void *recv, const MPI_Fint *count,
		       const MPI_Fint *type, const MPI_Fint *op,
		       const MPI_Fint *comm, MPI_Fint *request,
		       MPI_Fint *status)
{
	MPI_Request begun = MPI_REQUEST_NULL;

	give(status, MPI_Iallreduce(buffer(send), buffer(recv), *count,
				    PMPI_Type_f2c(*type), PMPI_Op_f2c(*op),
				    PMPI_Comm_f2c(*comm), &begun));
	*request = PMPI_Request_c2f(begun);
}
BIND(iallreduce, MPI_IALLREDUCE);

static void reduce(void *send, void *recv, const MPI_Fint *count,
		   const MPI_Fint *type, const MPI_Fint *op,
		   const MPI_Fint *root, const MPI_Fint *comm, MPI_Fint *status)
{
	give(status, MPI_Reduce(buffer(send), buffer(recv), *count,
				PMPI_Type_f2c(*type), PMPI_Op_f2c(*op), *root,
				PMPI_Comm_f2c(*comm)));
}
BIND(reduce, MPI_REDUCE);

static void bcast(void *recv, const MPI_Fint *count, const MPI_Fint *type,
		  const MPI_Fint *root, const MPI_Fint *comm, MPI_Fint *status)
{
	give(status, MPI_Bcast(buffer(recv), *count, PMPI_Type_f2c(*type),
			       *root, PMPI_Comm_f2c(*comm)));
}
BIND(bcast, MPI_BCAST);
#else
/* As in calls.c. MPICH's own binding then converts the arguments. */
static void request_get_status(void *request, void *flag, void *result,
			       MPI_Fint *status)
{
	typeof(request_get_status) *own =
		dlsym(RTLD_NEXT, "mpi_request_get_status_f08_");

	shim_poll_requests();
	own(request, flag, result, status);
}
BIND(request_get_status, MPI_REQUEST_GET_STATUS);
#endif
