// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An MPI program that knows nothing of ina. It checks float sums against the
 * bound of any order of adding, and each rank prints a hash of all its exact
 * results. With an argument it makes only one call, of so many integers.
 */
#include <err.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 5003
#define THREADS 2

static int world_rank, world_size;

static uint64_t noise(uint64_t rank, uint64_t i)
{
	uint64_t x = (rank << 32 | i) * 0x9e3779b97f4a7c15ULL + 1;

	return (x ^ x >> 29) * 0xbf58476d1ce4e5b9ULL;
}

/* Between -1 and 1, exact as a float, and 2^100 from its neighbours. */
static double fraction(int rank, int i)
{
	return ldexp((int32_t)(noise(rank, i) >> 32) >> 8,
		     -23 - i % 2 * 100 - rank % 3);
}

static uint64_t reduce(MPI_Comm comm, MPI_Datatype type, MPI_Op op, int count,
		       int in_place)
{
	uint64_t *send = calloc(count + 1, 8), *recv = calloc(count + 1, 8);
	uint64_t hash = 0;

	for (int i = 0; i < count; i++) {
		uint64_t *word = in_place ? &recv[i] : &send[i];

		*word = noise(world_rank, i);
		if (type == MPI_DOUBLE)
			*(double *)word = fraction(world_rank, i);
	}
	MPI_Allreduce(in_place ? MPI_IN_PLACE : send, recv, count, type, op,
		      comm);
	for (int i = 0; i <= count; i++)
		hash = (hash ^ hash >> 31) * 1099511628211ULL + recv[i];
	free(send);
	free(recv);
	return hash;
}

static uint64_t all_types(MPI_Comm comm)
{
	MPI_Datatype types[] = { MPI_INT, MPI_LONG, MPI_UNSIGNED, MPI_UINT64_T,
				 MPI_SHORT };
	MPI_Op ops[] = { MPI_SUM, MPI_MIN, MPI_MAX, MPI_BXOR };
	uint64_t hash = reduce(comm, MPI_DOUBLE, MPI_MAX, COUNT, 0);

	for (int type = 0; type < 5; type++)
		for (int op = types[type] == MPI_SHORT; op < 4; op++)
			hash = hash * 31 + reduce(comm, types[type], ops[op],
						  COUNT, (type + op) % 2);
	/* On four ranks, the most that travel as doubles, and one more. */
	for (int op = 0; op < 3; op++)
		hash = hash * 31 + reduce(comm, MPI_INT, ops[op], 14, op % 2) +
		       reduce(comm, MPI_LONG, ops[op], 7, 0) +
		       reduce(comm, MPI_LONG, ops[op], 8, 0);
	return hash + reduce(comm, MPI_INT, MPI_SUM, 0, 0) +
	       reduce(comm, MPI_INT, MPI_SUM, 1, 1);
}

static void check_float_sums(void)
{
	static float singles[2 * COUNT];
	static double doubles[2 * COUNT];

	for (int i = 0; i < 2 * COUNT; i++) {
		doubles[i] = fraction(world_rank, i);
		singles[i] = doubles[i];
	}
	MPI_Allreduce(MPI_IN_PLACE, singles, 2 * COUNT, MPI_FLOAT, MPI_SUM,
		      MPI_COMM_WORLD);
	MPI_Allreduce(MPI_IN_PLACE, doubles, COUNT, MPI_C_DOUBLE_COMPLEX,
		      MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < 2 * COUNT; i++) {
		double sum = 0, bound = 0;

		for (int rank = 0; rank < world_size; rank++) {
			sum += fraction(rank, i);
			bound += ldexp(fabs(fraction(rank, i)), -24) *
				 world_size;
		}
		if (!(fabs(singles[i] - sum) <= bound) || doubles[i] != sum)
			errx(1, "value %d is %a and %a, not %a", i, singles[i],
			     doubles[i], sum);
	}
}

/* Rank 1 comes only when it has all of a message that rank 0 has just begun. */
static uint64_t with_a_pending_send(void)
{
	static char large[4 << 20];
	MPI_Request request;
	uint64_t hash;

	if (world_rank == 1)
		MPI_Recv(large, sizeof(large), MPI_CHAR, 0, 0, MPI_COMM_WORLD,
			 MPI_STATUS_IGNORE);
	MPI_Isend(large, sizeof(large), MPI_CHAR,
		  world_rank ? MPI_PROC_NULL : 1, 0, MPI_COMM_WORLD, &request);
	hash = reduce(MPI_COMM_WORLD, MPI_INT, MPI_SUM, COUNT, 0);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return hash;
}

/* All but rank 0, backwards; and between those and rank 0. */
static uint64_t on_parts(void)
{
	MPI_Comm part, between;
	uint64_t hash;

	MPI_Comm_split(MPI_COMM_WORLD, !world_rank, -world_rank, &part);
	MPI_Intercomm_create(part, 0, MPI_COMM_WORLD,
			     world_rank ? 0 : world_size - 1, 0, &between);
	hash = reduce(part, MPI_LONG, MPI_SUM, COUNT, 1) * 31 +
	       reduce(between, MPI_LONG, MPI_SUM, COUNT, 0);
	MPI_Comm_free(&between);
	MPI_Comm_free(&part);
	return hash;
}

struct thread {
	pthread_t id;
	MPI_Comm comm;
	uint64_t hash;
};

static void *work(void *arg)
{
	struct thread *thread = arg;

	for (int i = 0; i < 3; i++)
		thread->hash +=
			reduce(thread->comm, MPI_INT, MPI_SUM, COUNT, 0);
	return NULL;
}

static uint64_t in_threads(void)
{
	struct thread threads[THREADS] = {};
	uint64_t hash = 0;

	for (int i = 0; i < THREADS; i++) {
		MPI_Comm_dup(MPI_COMM_WORLD, &threads[i].comm);
		pthread_create(&threads[i].id, NULL, work, &threads[i]);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i].id, NULL);
	for (int i = 0; i < THREADS; i++) {
		MPI_Comm_free(&threads[i].comm);
		hash += threads[i].hash;
	}
	return hash;
}

int main(int argc, char **argv)
{
	uint64_t hash;
	int level;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
	if (level != MPI_THREAD_MULTIPLE)
		errx(1, "this MPI has no threads");
	MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
	MPI_Comm_size(MPI_COMM_WORLD, &world_size);
	if (argc > 1) {
		hash = reduce(MPI_COMM_WORLD, MPI_INT, MPI_SUM, atoi(argv[1]),
			      0);
	} else {
		hash = all_types(MPI_COMM_WORLD);
		check_float_sums();
		hash = hash * 31 + on_parts();
		hash = hash * 31 + in_threads();
		hash = hash * 31 + with_a_pending_send();
	}
	printf("rank %d: %016llx\n", world_rank, (unsigned long long)hash);
	return MPI_Finalize();
}
