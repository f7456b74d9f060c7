// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* With INA_MPI=auto, a job is formed only where a switch can save traffic. */
#include <errno.h>
#include <limits.h>
#include <util/net/netns.h>
#include <util/text.h>

#include "join.h"
#include "report.h"
#include "settings.h"

/* Two hosts send as much with a switch as without. */
#define HOSTS_LEAST 3
/*
 * Each job takes threads and descriptors, and a program may have thousands of
 * communicators.
 */
#define JOBS_MOST 32
#define JOIN_MS 30000

static atomic_int jobs;

static int exchange(void *arg, const void *mine, void *all, size_t bytes)
{
	const struct shim_comm *comm = arg;

	if (PMPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE,
			   comm->mpi))
		return -EIO;
	return 0;
}

static bool on_all_ranks(const struct shim_comm *comm, int mine)
{
	int all = false;

	PMPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, comm->mpi);
	return all;
}

/* Processes that were started apart may have other settings, or no shim. */
static bool has_other_worlds(const struct shim_comm *comm)
{
	MPI_Group group, world, others;
	int count;

	if (comm->mpi == MPI_COMM_WORLD || !shim_world_has_agreed())
		return false;
	PMPI_Comm_group(comm->mpi, &group);
	PMPI_Comm_group(MPI_COMM_WORLD, &world);
	PMPI_Group_difference(group, world, &others);
	PMPI_Group_size(others, &count);
	if (count)
		PMPI_Group_free(&others);
	PMPI_Group_free(&world);
	PMPI_Group_free(&group);
	return count;
}

static int count_hosts(struct shim_comm *comm)
{
	struct ina_netns_id mine, all[INA_RANKS_MAX];
	int hosts = 0;

	ina_netns_id_read(&mine);
	if (exchange(comm, &mine, all, sizeof(mine)))
		return 0;
	for (int rank = 0; rank < comm->size; rank++) {
		int other = 0;

		while (other < rank &&
		       !ina_netns_id_equal(&all[other], &all[rank]))
			other++;
		hosts += other == rank;
	}
	return hosts;
}

static bool has_a_switch(const struct shim_comm *comm)
{
	struct ina_info info;

	return !ina_get_info(comm->ina, &info, sizeof(info)) &&
	       info.endpoints_up;
}

static enum shim_choice form_job(struct shim_comm *comm)
{
	struct ina_options options = { .rank = comm->rank,
				       .size = comm->size,
				       .exchange = exchange,
				       .exchange_arg = comm,
				       .timeout_ms = JOIN_MS };
	bool automatic = comm->settings.mode == SHIM_AUTO;

	if (has_other_worlds(comm))
		return SHIM_OTHER_WORLD;
	if (automatic && count_hosts(comm) < HOSTS_LEAST)
		return SHIM_FEW_HOSTS;
	if (automatic && !on_all_ranks(comm, jobs < JOBS_MOST))
		return SHIM_MANY_JOBS;
	if (ina_init_with(&comm->ina, &options, sizeof(options)))
		return SHIM_JOIN_FAILED;
	jobs++;
	/* MPI waits for a late rank for ever, and so must the job. */
	if (!ina_getenv("INA_TIMEOUT"))
		ina_set_timeout(comm->ina, UINT_MAX);
	if (automatic && !on_all_ranks(comm, has_a_switch(comm)))
		return SHIM_NO_SWITCH;
	return SHIM_CARRIED;
}

void shim_leave(struct shim_comm *comm)
{
	jobs -= !!comm->ina;
	ina_destroy(comm->ina);
	comm->ina = NULL;
}

/*
 * Makes comm->alone, a communicator of this rank only. A program that uses
 * sessions has no MPI_COMM_SELF, and unlike a duplicate a split runs none of
 * the program's callbacks.
 */
static int split_alone(struct shim_comm *comm)
{
	int err = PMPI_Comm_split(comm->mpi, comm->rank, 0, &comm->alone);

	err = err   ?:
		      PMPI_Irecv(NULL, 0, MPI_BYTE, 0, SHIM_IDLE_TAG,
				 comm->alone, &comm->idle);
	if (!err)
		return PMPI_Comm_set_errhandler(comm->alone, MPI_ERRORS_RETURN);
	shim_leave(comm);
	comm->alone = MPI_COMM_NULL;
	comm->choice = SHIM_JOIN_FAILED;
	return err;
}

int shim_join(struct shim_comm *comm, const char *name)
{
	enum shim_choice choice = form_job(comm);
	bool failed = choice == SHIM_JOIN_FAILED;

	if (!choice) {
		shim_log(comm->mpi, false, "by ina");
		return split_alone(comm);
	}
	if (failed && comm->settings.required)
		return shim_raise(comm, shim_explain(name, comm,
						     ina_last_error(NULL)));
	shim_log(comm->mpi, failed, "left to MPI: %s",
		 failed ? ina_last_error(NULL) : shim_reason(choice));
	shim_leave(comm);
	comm->choice = choice;
	return MPI_SUCCESS;
}
