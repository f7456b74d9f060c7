// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A communicator's state is kept in an MPI attribute that is not copied, so a
 * duplicate gets its own.
 */
#include <core/types.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "comm.h"
#include "join.h"
#include "report.h"
#include "settings.h"

/*
 * MPI calls the program's delete callbacks as it frees a communicator, and they
 * may make collectives on it. State made for those would never be deleted.
 */
struct freeing {
	MPI_Comm mpi;
	struct freeing *outer;
};

static __thread struct freeing *freeing;
static bool finalizing;

static int keyval = MPI_KEYVAL_INVALID;

/*
 * Tests a pending receive. MPI_Iprobe() would not do: on a single rank, MPICH
 * makes no progress in it.
 */
void shim_progress(const struct shim_comm *comm)
{
	int complete;

	PMPI_Request_get_status(comm->idle, &complete, MPI_STATUS_IGNORE);
}

void shim_comm_put(struct shim_comm *comm)
{
	if (--comm->references)
		return;
	if (comm->alone != MPI_COMM_NULL) {
		PMPI_Send(NULL, 0, MPI_BYTE, 0, SHIM_IDLE_TAG, comm->alone);
		PMPI_Wait(&comm->idle, MPI_STATUS_IGNORE);
		PMPI_Comm_free(&comm->alone);
	}
	free(comm);
}

/* A request may outlive its communicator. The job's time-out bounds this wait. */
static int delete_state(MPI_Comm mpi, int key, void *value, void *unused)
{
	struct shim_comm *comm = value;

	while (comm->in_flight) {
		shim_progress(comm);
		sched_yield();
	}
	shim_leave(comm);
	shim_comm_put(comm);
	return MPI_SUCCESS;
}

static void make_keyval(void)
{
	PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_state, &keyval,
				NULL);
}

/* Leaves *@comm alone if there is none. */
static int find(MPI_Comm mpi, struct shim_comm **comm)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int found;

	pthread_once(&once, make_keyval);
	return PMPI_Comm_get_attr(mpi, keyval, comm, &found);
}

static int drop(MPI_Comm mpi)
{
	struct shim_comm *comm = NULL;
	int err = find(mpi, &comm);

	return comm ? PMPI_Comm_delete_attr(mpi, keyval) : err;
}

static bool is_being_freed(MPI_Comm mpi)
{
	for (const struct freeing *f = freeing; f; f = f->outer)
		if (f->mpi == mpi)
			return true;
	return finalizing;
}

static bool is_null(MPI_Comm mpi)
{
	return !mpi || mpi == MPI_COMM_NULL;
}

int shim_comm_free(MPI_Comm *mpi, int (*free_comm)(MPI_Comm *mpi))
{
	struct freeing this = { .outer = freeing };
	int err;

	if (!mpi || is_null(*mpi) || *mpi == MPI_COMM_WORLD || finalizing)
		return free_comm(mpi);
	this.mpi = *mpi;
	freeing = &this;
	err = drop(*mpi) ?: free_comm(mpi);
	freeing = this.outer;
	return err;
}

static int describe(struct shim_comm *comm)
{
	int inter, err = PMPI_Comm_test_inter(comm->mpi, &inter);

	if (err)
		return err;
	PMPI_Comm_rank(comm->mpi, &comm->rank);
	PMPI_Comm_size(comm->mpi, &comm->size);
	comm->choice = inter			  ? SHIM_INTERCOMM :
		       comm->size == 1		  ? SHIM_ONE_RANK :
		       comm->size > INA_RANKS_MAX ? SHIM_MANY_RANKS :
						    SHIM_CARRIED;
	if (comm->choice)
		return MPI_SUCCESS;
	err = shim_agree_on_settings(comm->mpi, &comm->settings);
	if (comm->settings.mode == SHIM_OFF)
		comm->choice = SHIM_TURNED_OFF;
	return err;
}

static int create(MPI_Comm mpi, struct shim_comm **out)
{
	struct shim_comm described = { .mpi = mpi,
				       .alone = MPI_COMM_NULL,
				       .references = 1 };
	struct shim_comm *comm;
	int err = describe(&described);

	if (err)
		return err;
	comm = malloc(sizeof(*comm));
	if (!comm)
		return shim_raise(&described, MPI_ERR_NO_MEM);
	*comm = described;
	err = PMPI_Comm_set_attr(mpi, keyval, comm);
	if (err)
		free(comm);
	else
		*out = comm;
	return err;
}

int shim_comm_of(MPI_Comm mpi, bool may_block, struct shim_comm **comm,
		 enum shim_choice *choice)
{
	int err;

	*choice = is_null(mpi)	      ? SHIM_BAD_ARGUMENT :
		  is_being_freed(mpi) ? SHIM_BEING_FREED :
					SHIM_CARRIED;
	if (*choice)
		return MPI_SUCCESS;
	err = find(mpi, comm);
	if (err || *comm)
		return err;
	if (may_block || shim_world_has_agreed())
		return create(mpi, comm);
	*choice = SHIM_NO_JOB_YET;
	return MPI_SUCCESS;
}

/*
 * Runs in MPI_Finalize(), which first deletes the attributes of MPI_COMM_SELF.
 * This one is the oldest, and so the last.
 */
static int end(MPI_Comm self, int key, void *value, void *unused)
{
	int err = drop(MPI_COMM_WORLD);

	finalizing = true;
	shim_report();
	return err;
}

/* The world gets its job now, since its first collective may be nonblocking. */
int shim_begin(void)
{
	struct shim_comm *world = NULL;
	enum shim_choice choice;
	int at_end, err;

	err = PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end, &at_end,
				      NULL);
	err = err ?: PMPI_Comm_set_attr(MPI_COMM_SELF, at_end, NULL);
	err = err ?: PMPI_Comm_free_keyval(&at_end);
	err = err ?: shim_agree_for_the_world();
	err = err ?: shim_comm_of(MPI_COMM_WORLD, true, &world, &choice);
	if (!world || world->choice)
		return err;
	return shim_join(world, "MPI_Init");
}
