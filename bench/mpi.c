// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `ina bench` with MPI_Allreduce in place of libina. */
#include <cli/args.h>
#include <cli/print.h>
#include <cli/sweep.h>
#include <limits.h>
#include <mpi.h>
#include <string.h>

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

static json_t *library_name(void)
{
	char text[MPI_MAX_LIBRARY_VERSION_STRING];
	int length;

	MPI_Get_library_version(text, &length);
	return json_stringn(text, strcspn(text, ",\n"));
}

int main(int argc, char **argv)
{
	struct bench_peer peer = { .allreduce = allreduce };
	int rank, size, status;
	struct sweep sweep;
	json_t *report;

	sweep_read_options(&sweep, argc, argv);
	if (sweep.types & (1 << INA_FLOAT16 | 1 << INA_BFLOAT16) ||
	    sweep.ops & 1 << INA_AVG)
		cli_usage_error("MPI has no 16-bit floats and no avg");
	if (sweep.max_bytes / sizeof(int32_t) > INT_MAX)
		cli_usage_error("MPI counts in an int: -e must be under 8G");

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	peer.rank = rank;
	peer.size = size;
	report = json_pack("{so}", "library", library_name());
	status = sweep_run(&sweep, &peer, report);
	if (sweep.json && !rank)
		cli_print_json(report);
	MPI_Finalize();
	return cli_finish(status);
}
