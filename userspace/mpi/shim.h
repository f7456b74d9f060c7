/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * MPI's collectives over libina, as a library to preload. It is compiled once for
 * Open MPI and once for MPICH, and uses libina, util and MPI's PMPI_ calls.
 *
 * calls.c and fortran.c replace MPI's entry points. choice.c decides whether ina
 * carries a call, and blocking.c or request.c then runs it. All ranks must decide
 * alike, so a choice rests only on what MPI makes equal among them (bytes, type,
 * operation, the order of calls) or on what they have agreed on through MPI.
 *
 * MPI allows one collective call at a time on a communicator, so a struct
 * shim_comm needs no lock. No function here is called with a lock held.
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

/* Copies on a communicator's @alone have the tags below this one. */
#define SHIM_IDLE_TAG 32767

enum shim_mode {
	SHIM_ALWAYS,
	SHIM_AUTO,
	SHIM_OFF,
};

/* Ranks agree on the largest of each, which is the one that passes more on. */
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

/* Functions that return int give an MPI error code. */

/* settings.c. A collective of @mpi, unless MPI_COMM_WORLD has agreed. */
int shim_agree_on_settings(MPI_Comm mpi, struct shim_settings *all);
/*
 * Agrees once for all communicators, in MPI_Init(). A program that uses sessions,
 * or whose profiler calls PMPI_Init(), never gets here.
 */
int shim_agree_for_the_world(void);
bool shim_world_has_agreed(void);

/* report.c */
extern const char *const shim_names[SHIM_KINDS];
const char *shim_reason(enum shim_choice choice);
/* On rank 0 of @mpi, and unless it is a @warning only with INA_LOG=info. */
void shim_say(MPI_Comm mpi, bool warning, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Prints that the MPI call @name failed, and returns the code for that. */
int shim_explain(const char *name, const struct shim_comm *comm,
		 const char *reason);
void shim_count(const struct shim_call *call, enum shim_choice choice);
void shim_report(void);

/* comm.c. Errors have been given to the communicator's handler. */
int shim_begin(void);
/* Leaves *@comm NULL, with the reason in *@choice, if there can be none now. */
int shim_comm_of(MPI_Comm mpi, bool may_block, struct shim_comm **comm,
		 enum shim_choice *choice);
void shim_comm_put(struct shim_comm *comm);
/* Ends the job of *@mpi, and then has @free_comm free it. */
int shim_comm_free(MPI_Comm *mpi, int (*free_comm)(MPI_Comm *mpi));
/* Calls the handler of @comm unless @err is MPI_SUCCESS, and returns @err. */
int shim_raise(const struct shim_comm *comm, int err);
/* Lets MPI move the program's own messages on. */
void shim_progress(const struct shim_comm *comm);

/* join.c. A collective. Sets comm->ina, or else comm->choice, or fails. */
int shim_join(struct shim_comm *comm, const char *name);
void shim_leave(struct shim_comm *comm);

/* types.c. Fills in all that does not depend on the communicator. */
enum shim_choice shim_translate(struct shim_call *call);

/* choice.c. False if the call is left to MPI. Else see call->err. */
bool shim_choose(struct shim_call *call);

/* staging.c. Points call->ina at the program's buffers, or at a copy. */
int shim_stage(struct shim_call *call);
/* Frees the copy, and first delivers its result unless @err is set. */
int shim_unstage(struct shim_call *call, int err);

/* blocking.c and request.c. They leave the error handler to the caller. */
int shim_run(struct shim_call *call);
int shim_start(const struct shim_call *call);
/* Completes the requests that libina has ended, and returns how many. */
int shim_poll_requests(void);
/* Whether this MPI can be made to poll for the end of a request. */
bool shim_can_start(void);

#endif /* INA_MPI_SHIM_H */
