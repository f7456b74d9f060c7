// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Times each call that the shim replaces against MPI's own, by size. Run under the
 * shim with INA_MPI=always, MPI_X() is ina's and PMPI_X() is MPI's. The two
 * alternate. Each turn is a series of calls back to back, timed by the slowest rank.
 * That favours MPI, whose small broadcasts and reductions do not wait for all.
 *
 * usage: mpi-calls [LARGEST-BYTES [CALL]]
 */
#include <mpi.h>
#include <stdbool.h>
#include <string.h>

#include <util/macros.h>
#include <util/must.h>

#include "../common/median.h"

#define TURNS 5
#define TURN_SECONDS 0.05
#define BY(shim, name) ((shim) ? MPI_##name : PMPI_##name)

static void *input, *output;
static int rank;

static void allreduce(bool shim, int count, MPI_Datatype type)
{
	BY(shim, Allreduce)(input, output, count, type, MPI_SUM,
			    MPI_COMM_WORLD);
}

static void iallreduce(bool shim, int count, MPI_Datatype type)
{
	typeof(MPI_Iallreduce) *start = BY(shim, Iallreduce);
	MPI_Request request;

	start(input, output, count, type, MPI_SUM, MPI_COMM_WORLD, &request);
	PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void reduce(bool shim, int count, MPI_Datatype type)
{
	BY(shim, Reduce)(input, output, count, type, MPI_SUM, 0,
			 MPI_COMM_WORLD);
}

static void bcast(bool shim, int count, MPI_Datatype type)
{
	BY(shim, Bcast)(rank ? output : input, count, type, 0, MPI_COMM_WORLD);
}

static void barrier(bool shim, int count, MPI_Datatype type)
{
	BY(shim, Barrier)(MPI_COMM_WORLD);
}

/* A communicator that lives for one call: the cost of forming a job. */
static void new_comm(bool shim, int count, MPI_Datatype type)
{
	MPI_Comm comm;

	MPI_Comm_dup(MPI_COMM_WORLD, &comm);
	BY(shim, Barrier)(comm);
	MPI_Comm_free(&comm);
}

/* A switch answers a sum of floats itself, and passes one of integers on. */
static const struct call {
	const char *name;
	void (*run)(bool shim, int count, MPI_Datatype type);
	MPI_Datatype type; /* of 8 bytes */
} calls[] = {
	{ "allreduce", allreduce, MPI_DOUBLE },
	{ "allreduce-int", allreduce, MPI_INT64_T },
	{ "iallreduce", iallreduce, MPI_DOUBLE },
	{ "reduce", reduce, MPI_DOUBLE },
	{ "bcast", bcast, MPI_DOUBLE },
	{ "barrier", barrier, MPI_DATATYPE_NULL },
	{ "new-comm", new_comm, MPI_DATATYPE_NULL },
};

/* Returns the seconds of one call. */
static double turn(const struct call *call, bool shim, int bytes, int repeats)
{
	double seconds;

	PMPI_Barrier(MPI_COMM_WORLD);
	seconds = -MPI_Wtime();
	for (int i = 0; i < repeats; i++)
		call->run(shim, bytes / 8, call->type);
	seconds += MPI_Wtime();
	PMPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX,
		       MPI_COMM_WORLD);
	return seconds / repeats;
}

static void compare(const struct call *call, int bytes)
{
	double seconds[2][TURNS], median[2];
	int repeats[2];

	for (int shim = 0; shim < 2; shim++)
		repeats[shim] = 1 + TURN_SECONDS / turn(call, shim, bytes, 2);
	for (int i = 0; i < TURNS; i++)
		for (int shim = 0; shim < 2; shim++)
			seconds[shim][i] =
				turn(call, shim, bytes, repeats[shim]);
	for (int shim = 0; shim < 2; shim++)
		median[shim] = sort_for_median(seconds[shim], TURNS);
	if (!rank)
		printf("%-14s %8d %10.0f %10.0f %7.2f\n", call->name, bytes,
		       median[0] * 1e6, median[1] * 1e6, median[0] / median[1]);
}

int main(int argc, char **argv)
{
	int largest = argc > 1 ? atoi(argv[1]) : 256 << 10;

	if (largest < 8 || largest > 1 << 28)
		errx(2, "give a largest size from 8 to %d bytes", 1 << 28);
	/* No zeros, which ina would not send. */
	input = memset(must_alloc(largest, 1), 0x3f, largest);
	output = must_alloc(largest, 1);
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (!rank)
		printf("%-14s %8s %10s %10s %7s\n", "call", "bytes", "MPI, us",
		       "ina, us", "speedup");
	for (const struct call *c = calls; c < calls + ARRAY_SIZE(calls); c++) {
		if (argc > 2 && strcmp(argv[2], c->name))
			continue;
		compare(c, c->type == MPI_DATATYPE_NULL ? 0 : 8);
		for (int bytes = 256;
		     c->type != MPI_DATATYPE_NULL && bytes <= largest;
		     bytes *= 4)
			compare(c, bytes);
	}
	return MPI_Finalize();
}
