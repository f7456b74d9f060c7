// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A communicator's job. It hangs on an attribute, so a duplicate gets one of
 * its own, and MPI_Comm_free() ends it. MPI allows one collective at a time on
 * a communicator, so nothing here needs a lock.
 */
#include <lib/api/init.h>
#include <lib/bootstrap/roster.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#include "shim.h"

/* Two hosts send as much with a switch as without. */
#define HOSTS_LEAST 3
#define TRIAL_MS 30000

static int keyval;

static int forget(MPI_Comm mpi, int key, void *value, void *unused)
{
	struct shim_comm *comm = value;

	if (comm->ina)
		PMPI_Comm_free(&comm->alone);
	ina_destroy(comm->ina);
	free(comm);
	return MPI_SUCCESS;
}

static void prepare(void)
{
	PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &keyval, NULL);
}

/* A probe that finds a message does no more, and none waits on comm->alone. */
void shim_progress(const struct shim_comm *comm)
{
	int found;

	PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm->alone, &found,
		    MPI_STATUS_IGNORE);
}

int shim_fail(const struct shim_comm *comm, const char *reason)
{
	fprintf(stderr, "ina: MPI_Allreduce failed on rank %d: %s\n",
		comm->rank, reason);
	PMPI_Comm_call_errhandler(comm->mpi, MPI_ERR_OTHER);
	return MPI_ERR_OTHER;
}

static int describe(struct shim_comm *comm)
{
	int inter, err = PMPI_Comm_test_inter(comm->mpi, &inter);

	PMPI_Comm_rank(comm->mpi, &comm->rank);
	PMPI_Comm_size(comm->mpi, &comm->size);
	comm->settings.mode = SHIM_OFF;
	if (err || inter || comm->size == 1)
		return err;
	if (comm->size <= INA_RANKS_MAX)
		return shim_agree_on_settings(comm);
	shim_say(comm, false, "left to MPI: a job has at most %d ranks",
		 INA_RANKS_MAX);
	return MPI_SUCCESS;
}

int shim_comm_of(MPI_Comm mpi, struct shim_comm **out)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct shim_comm comm = { .mpi = mpi };
	int found, err;

	pthread_once(&once, prepare);
	err = PMPI_Comm_get_attr(mpi, keyval, out, &found);
	if (err || found)
		return err;
	err = describe(&comm);
	if (err)
		return err;
	*out = malloc(sizeof(comm));
	if (!*out)
		return shim_fail(&comm, "out of memory");
	**out = comm;
	return PMPI_Comm_set_attr(mpi, keyval, *out);
}

static int exchange(void *arg, const void *mine, void *all, size_t bytes)
{
	const struct shim_comm *comm = arg;

	if (PMPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE,
			   comm->mpi))
		return -EIO;
	return 0;
}

static int count_hosts(struct shim_comm *comm)
{
	struct ina_place mine, all[INA_RANKS_MAX];
	int hosts = 0;

	ina_place_find(&mine);
	if (exchange(comm, &mine, all, sizeof(mine)))
		return 0;
	for (int rank = 0; rank < comm->size; rank++) {
		int mate = 0;

		while (mate < rank && !ina_place_same(&all[mate], &all[rank]))
			mate++;
		hosts += mate == rank;
	}
	return hosts;
}

static bool all_have_a_switch(struct shim_comm *comm, struct ina_comm *trial)
{
	struct ina_info info;
	int mine = !ina_get_info(trial, &info, sizeof(info)) &&
		   info.endpoints_up;
	int all = false;

	PMPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, comm->mpi);
	return all;
}

static int leave_to_mpi(struct shim_comm *comm, bool warning, const char *why)
{
	shim_say(comm, warning, "left to MPI: %s", why);
	comm->settings.mode = SHIM_OFF;
	return MPI_SUCCESS;
}

static int cannot_join(struct shim_comm *comm)
{
	if (comm->settings.required)
		return shim_fail(comm, ina_last_error(NULL));
	return leave_to_mpi(comm, true, ina_last_error(NULL));
}

/*
 * A program that uses sessions has no MPI_COMM_SELF. And unlike a duplicate, a
 * split runs no callback of the program's.
 */
static int split_alone(struct shim_comm *comm)
{
	int err = PMPI_Comm_split(comm->mpi, comm->rank, 0, &comm->alone);

	if (!err)
		return PMPI_Comm_set_errhandler(comm->alone, MPI_ERRORS_RETURN);
	ina_destroy(comm->ina);
	comm->ina = NULL;
	comm->settings.mode = SHIM_OFF;
	return err;
}

/*
 * MPI waits for a late rank for ever, and so must the job. But a job has one
 * time-out, so a trial with a short one first shows that it can be formed.
 */
int shim_join(struct shim_comm *comm)
{
	struct ina_options options = { .rank = comm->rank,
				       .size = comm->size,
				       .exchange = exchange,
				       .exchange_arg = comm,
				       .timeout_ms = TRIAL_MS };
	bool choosy = comm->settings.mode == SHIM_AUTO, helps;
	struct ina_comm *trial;

	if (choosy && count_hosts(comm) < HOSTS_LEAST)
		return leave_to_mpi(comm, false,
				    "they are on fewer than 3 hosts");
	if (ina_init_unlogged(&trial, &options))
		return cannot_join(comm);
	helps = !choosy || all_have_a_switch(comm, trial);
	ina_destroy(trial);
	if (!helps)
		return leave_to_mpi(comm, false,
				    "a host has no switch endpoint");

	options.timeout_ms = UINT_MAX;
	if (ina_init_with(&comm->ina, &options, sizeof(options)))
		return cannot_join(comm);
	shim_say(comm, false, "by ina, from %ld bytes on",
		 comm->settings.min_bytes);
	return split_alone(comm);
}
