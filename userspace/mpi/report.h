/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Messages, errors, and the counts behind the report at MPI_Finalize(). */
#ifndef INA_MPI_REPORT_H
#define INA_MPI_REPORT_H

#include "shim.h"

extern const char *const shim_names[SHIM_KINDS];

const char *shim_reason(enum shim_choice choice);
/* Prints on rank 0 of @mpi: always if it is a @warning, else with INA_LOG=info. */
void shim_log(MPI_Comm mpi, bool warning, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Prints that the MPI call @name failed, and returns the error code for that. */
int shim_explain(const char *name, const struct shim_comm *comm,
		 const char *reason);
/* Calls the error handler of @comm unless @err is MPI_SUCCESS. Returns @err. */
int shim_raise(const struct shim_comm *comm, int err);
void shim_count(const struct shim_call *call, enum shim_choice choice);
void shim_report(void);

#endif /* INA_MPI_REPORT_H */
