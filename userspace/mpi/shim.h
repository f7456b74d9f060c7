/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * MPI_Allreduce() over libina. All ranks must send a call the same way, so each
 * choice rests only on what MPI makes equal (count, type, operation) or on what
 * they have agreed on through MPI.
 */
#ifndef INA_MPI_SHIM_H
#define INA_MPI_SHIM_H

#include <ina/ina.h>
#include <mpi.h>
#include <stdbool.h>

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
	long required; /* INA_REQUIRE is set */
	long precision, minus_precision;
};

/* What is kept with a communicator, from its first allreduce on. */
struct shim_comm {
	MPI_Comm mpi;
	int rank, size;
	struct shim_settings settings;
	struct ina_comm *ina; /* NULL until a call is worth it */
	MPI_Comm alone; /* with @ina: this rank, for the shim's own use */
};

/* settings.c */
int shim_agree_on_settings(struct shim_comm *comm);
/* On rank 0, and unless it is a @warning only with INA_LOG=info. */
void shim_say(const struct shim_comm *comm, bool warning, const char *format,
	      ...) __attribute__((format(printf, 3, 4)));

/* comm.c. These return an MPI error code, and have called its handler. */
int shim_comm_of(MPI_Comm mpi, struct shim_comm **comm);
/* Sets comm->ina, or else turns the mode off. */
int shim_join(struct shim_comm *comm);
int shim_fail(const struct shim_comm *comm, const char *reason);
/* Lets MPI move the program's own messages on. */
void shim_progress(const struct shim_comm *comm);

/* staging.c */
bool shim_in_reach(const void *buffer);
int shim_copy(const struct shim_comm *comm, void *to, const void *from,
	      int count, MPI_Datatype type);

#endif /* INA_MPI_SHIM_H */
