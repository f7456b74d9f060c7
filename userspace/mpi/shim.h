/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * MPI's collectives over libina, as a library to preload. It is compiled once
 * for Open MPI and once for MPICH, and calls MPI by its PMPI_ names.
 *
 * calls.c and fortran.c replace MPI's entry points. choice.c decides whether
 * ina carries a call, with types.c for its type, and comm.c and join.c for its
 * communicator's job. blocking.c or request.c then runs it. All ranks must
 * decide alike, so a choice rests only on what MPI makes equal among them
 * (bytes, type, operation, the order of calls) or on what they have agreed on
 * through MPI.
 *
 * MPI allows one collective call at a time on a communicator, so a struct
 * shim_comm needs no lock. No function here is called with a lock held. Those
 * that return an int give an MPI error code.
 *
 * May use: ina, util.
 */
#ifndef INA_MPI_SHIM_H
#define INA_MPI_SHIM_H

#include <ina/ina.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>

enum shim_kind {
	SHIM_ALLREDUCE,
	SHIM_IALLREDUCE,
	SHIM_REDUCE,
	SHIM_BCAST,
	SHIM_BARRIER,
	SHIM_KINDS,
};

/* SHIM_CARRIED, or why a call is left to MPI. report.c has the words. */
enum shim_choice {
	SHIM_CARRIED,
	SHIM_BAD_ARGUMENT,
	SHIM_OPERATION,
	SHIM_TYPE,
	SHIM_TOO_SMALL,
	SHIM_TOO_LARGE,
	SHIM_FLOAT_SUM,
	SHIM_TURNED_OFF,
	SHIM_ONE_RANK,
	SHIM_MANY_RANKS,
	SHIM_INTERCOMM,
	SHIM_OTHER_WORLD,
	SHIM_FEW_HOSTS,
	SHIM_NO_SWITCH,
	SHIM_MANY_JOBS,
	SHIM_JOIN_FAILED,
	SHIM_NO_JOB_YET,
	SHIM_BEING_FREED,
	SHIM_NO_PROGRESS_HOOK,
	SHIM_CHOICES,
};

/* The tag of shim_comm's @idle receive. staging.c uses the tags below it. */
#define SHIM_IDLE_TAG 32767

enum shim_mode {
	SHIM_ALWAYS,
	SHIM_AUTO,
	SHIM_OFF,
};

/*
 * Ranks agree on the maximum of each member; a larger value leaves more calls
 * to MPI.
 */
struct shim_settings {
	long mode;
	long min_bytes;
	long float_sums_by_mpi;
	long float_sum_min_bytes;
	long required; /* INA_REQUIRE is set */
	long precision, minus_precision;
};

/* What is kept with a communicator, from its first collective on. */
struct shim_comm {
	MPI_Comm mpi;
	int rank, size;
	struct shim_settings settings;
	enum shim_choice choice; /* unless SHIM_CARRIED, it holds for all calls */
	size_t missed; /* the weight of the calls that found no job */
	struct ina_comm *ina; /* NULL until it has a job */
	MPI_Comm alone; /* with @ina: this rank, for the shim's own use */
	MPI_Request idle; /* with @alone: a receive that stays pending */
	atomic_int in_flight; /* requests that libina has not ended */
	atomic_int references; /* the communicator's, and one for each request */
};

struct shim_call {
	/* The program's arguments. A broadcast's buffer is @recv. */
	enum shim_kind kind;
	MPI_Comm mpi;
	const void *send;
	void *recv;
	MPI_Count count;
	MPI_Datatype type;
	MPI_Op op;
	int root;
	MPI_Request *request;

	/* Set by shim_translate() and shim_choose(). */
	struct ina_collective ina;
	size_t bytes;
	bool float_sum;
	bool packed; /* its type may have gaps, or an order of its own */
	struct shim_comm *comm;

	void *staged; /* set by shim_stage() */
	int err; /* what the program gets, unless the call is left to MPI */
};

#endif /* INA_MPI_SHIM_H */
