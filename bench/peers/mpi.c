// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* MPI_Allreduce as a peer. */
#include <mpi.h>
#include <string.h>

#include "peer.h"

const unsigned int peer_types = 1 << INA_INT32 | 1 << INA_INT64 |
				1 << INA_FLOAT32 | 1 << INA_FLOAT64;
const unsigned int peer_ops = 1 << INA_SUM | 1 << INA_MIN | 1 << INA_MAX;

static void allreduce(void *library, const void *send, void *recv,
		      const struct bench_case *what)
{
	const MPI_Datatype types[BENCH_TYPES] = {
		[INA_INT32] = MPI_INT32_T,
		[INA_INT64] = MPI_INT64_T,
		[INA_FLOAT32] = MPI_FLOAT,
		[INA_FLOAT64] = MPI_DOUBLE,
	};
	const MPI_Op ops[BENCH_OPS] = {
		[INA_SUM] = MPI_SUM,
		[INA_MIN] = MPI_MIN,
		[INA_MAX] = MPI_MAX,
	};

	/* MPI's default handler ends the job on an error. */
	MPI_Allreduce(send, recv, (int)what->count, types[what->type],
		      ops[what->op], MPI_COMM_WORLD);
}

const char *peer_open(struct bench_peer *peer)
{
	static char name[MPI_MAX_LIBRARY_VERSION_STRING];
	int length;

	peer->allreduce = allreduce;
	MPI_Get_library_version(name, &length);
	name[strcspn(name, ",\n")] = '\0';
	return name;
}

void peer_close(struct bench_peer *peer)
{
}
