// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* MPI as a peer. Its default handler ends the job on an error. */
#include <mpi.h>
#include <string.h>

#include "peer.h"

const unsigned int peer_types = 1 << INA_INT32 | 1 << INA_INT64 |
				1 << INA_FLOAT32 | 1 << INA_FLOAT64;
const unsigned int peer_ops = 1 << INA_SUM | 1 << INA_MIN | 1 << INA_MAX;

static const MPI_Datatype types[BENCH_TYPES] = {
	[INA_INT32] = MPI_INT32_T,
	[INA_INT64] = MPI_INT64_T,
	[INA_FLOAT32] = MPI_FLOAT,
	[INA_FLOAT64] = MPI_DOUBLE,
};

static const MPI_Op ops[BENCH_OPS] = {
	[INA_SUM] = MPI_SUM,
	[INA_MIN] = MPI_MIN,
	[INA_MAX] = MPI_MAX,
};

static void allreduce(void *library, const void *send, void *recv,
		      const struct bench_case *what)
{
	MPI_Allreduce(send, recv, (int)what->count, types[what->type],
		      ops[what->op], MPI_COMM_WORLD);
}

static void broadcast(void *library, void *buffer,
		      const struct bench_case *what)
{
	MPI_Bcast(buffer, (int)what->count, types[what->type], 0,
		  MPI_COMM_WORLD);
}

static void reduce(void *library, const void *send, void *recv,
		   const struct bench_case *what)
{
	MPI_Reduce(send, recv, (int)what->count, types[what->type],
		   ops[what->op], 0, MPI_COMM_WORLD);
}

const char *peer_open(struct bench_peer *peer)
{
	static char name[MPI_MAX_LIBRARY_VERSION_STRING];
	int length;

	peer->allreduce = allreduce;
	peer->broadcast = broadcast;
	peer->reduce = reduce;
	MPI_Get_library_version(name, &length);
	name[strcspn(name, ",\n")] = '\0';
	return name;
}

void peer_close(struct bench_peer *peer)
{
}
