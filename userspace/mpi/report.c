// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Only rank 0 of a communicator prints, except for a failed call. */
#include <stdarg.h>
#include <stdio.h>
#include <util/text.h>

#include "report.h"

const char *const shim_names[SHIM_KINDS] = {
	[SHIM_ALLREDUCE] = "MPI_Allreduce",
	[SHIM_IALLREDUCE] = "MPI_Iallreduce",
	[SHIM_REDUCE] = "MPI_Reduce",
	[SHIM_BCAST] = "MPI_Bcast",
	[SHIM_BARRIER] = "MPI_Barrier",
};

static const char *const reasons[SHIM_CHOICES] = {
	[SHIM_BAD_ARGUMENT] = "an argument is not valid",
	[SHIM_OPERATION] = "the operation is no sum, minimum or maximum",
	[SHIM_TYPE] = "ina lacks the operation for this type",
	[SHIM_TOO_SMALL] = "too small to gain, or below INA_MPI_MIN_BYTES",
	[SHIM_TOO_LARGE] = "the count does not fit an int",
	[SHIM_FLOAT_SUM] =
		"INA_MPI_FLOAT_SUMS is mpi, or INA_PRECISION differs",
	[SHIM_TURNED_OFF] = "a rank has INA_MPI=off, or a bad variable",
	[SHIM_ONE_RANK] = "the communicator has one rank",
	[SHIM_MANY_RANKS] = "the communicator has more ranks than a job can",
	[SHIM_INTERCOMM] = "it is an inter-communicator",
	[SHIM_OTHER_WORLD] = "the ranks are not of one MPI_COMM_WORLD",
	[SHIM_FEW_HOSTS] = "the ranks are on fewer than 3 hosts",
	[SHIM_NO_SWITCH] = "a host has no switch endpoint",
	[SHIM_MANY_JOBS] = "a rank has too many communicators with a job",
	[SHIM_JOIN_FAILED] = "the job could not be formed",
	[SHIM_NO_JOB_YET] = "the communicator had no job yet",
	[SHIM_BEING_FREED] = "the communicator was being freed",
	[SHIM_NO_PROGRESS_HOOK] = "this Open MPI lacks opal_progress_register",
};

static struct {
	_Atomic u64 calls, bytes;
} counts[SHIM_KINDS][SHIM_CHOICES];

const char *shim_reason(enum shim_choice choice)
{
	return reasons[choice];
}

static bool should_log(MPI_Comm mpi, bool warning)
{
	int rank;

	return !PMPI_Comm_rank(mpi, &rank) && !rank &&
	       (warning || !strcmp(ina_getenv("INA_LOG") ?: "", "info"));
}

void shim_log(MPI_Comm mpi, bool warning, const char *format, ...)
{
	char text[2 * INA_ERROR_BYTES];
	va_list args;
	int size;

	if (!should_log(mpi, warning))
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	PMPI_Comm_size(mpi, &size);
	fprintf(stderr, "ina: collectives on %d ranks: %s\n", size, text);
}

int shim_explain(const char *name, const struct shim_comm *comm,
		 const char *reason)
{
	fprintf(stderr, "ina: %s failed on rank %d: %s\n", name, comm->rank,
		reason);
	return MPI_ERR_OTHER;
}

int shim_raise(const struct shim_comm *comm, int err)
{
	if (err)
		PMPI_Comm_call_errhandler(comm->mpi, err);
	return err;
}

void shim_count(const struct shim_call *call, enum shim_choice choice)
{
	counts[call->kind][choice].calls++;
	counts[call->kind][choice].bytes += call->bytes;
}

static void report_kind(enum shim_kind kind)
{
	u64 calls = 0, bytes = 0;

	for (int i = 0; i < SHIM_CHOICES; i++) {
		calls += counts[kind][i].calls;
		bytes += counts[kind][i].bytes;
	}
	fprintf(stderr,
		"ina: %s: carried %llu of %llu calls, %llu of %llu bytes\n",
		shim_names[kind], counts[kind][SHIM_CARRIED].calls, calls,
		counts[kind][SHIM_CARRIED].bytes, bytes);
	for (int i = SHIM_CARRIED + 1; i < SHIM_CHOICES; i++)
		if (counts[kind][i].calls)
			fprintf(stderr, "ina: %s: left %llu to MPI: %s\n",
				shim_names[kind], counts[kind][i].calls,
				reasons[i]);
}

void shim_report(void)
{
	if (!should_log(MPI_COMM_WORLD, false))
		return;
	for (int kind = 0; kind < SHIM_KINDS; kind++)
		report_kind(kind);
}
