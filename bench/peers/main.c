// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `ina bench` with another library in place of libina. mpirun starts it. */
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/bench/sweep.h>
#include <limits.h>
#include <mpi.h>

#include "peer.h"

int main(int argc, char **argv)
{
	struct bench_peer peer = {};
	int rank, size, status;
	struct sweep sweep;
	json_t *report;

	sweep_read_options(&sweep, argc, argv);
	if (sweep.types & ~peer_types || sweep.ops & ~peer_ops)
		cli_usage_error(
			"this peer does not have that type or operation");
	if (sweep.max_bytes / sizeof(int16_t) > INT_MAX)
		cli_usage_error(
			"the peers count in an int: -e must be under 4G");

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	peer.rank = rank;
	peer.size = size;
	report = json_pack("{ss}", "library", peer_open(&peer));
	status = sweep_run(&sweep, &peer, report);
	if (sweep.json && !rank)
		cli_print_json(report);
	MPI_Barrier(MPI_COMM_WORLD);
	peer_close(&peer);
	MPI_Finalize();
	return cli_finish(status);
}
