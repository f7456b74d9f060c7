// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An ordinary NCCL program, which knows nothing of ina. It opens NCCL and CUDA's
 * driver when it runs, so that it builds on a machine with neither.
 */
#include <util/clock.h>
#include <util/must.h>
#include <dlfcn.h>
#include <nccl/abi.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "ranks.h"

#define BYTES (4 << 20)
#define PATIENCE_NS 60000000000ULL
#define CUDA_NOT_READY 600
#define STATUS_SKIP 4

struct unique_id {
	char bytes[128];
};

static void *library_of(const char *function)
{
	const char *name = *function == 'c' ? "libcuda.so.1" : "libnccl.so.2";
	void *library = dlopen(name, RTLD_NOW);

	if (!library)
		errx(STATUS_SKIP, "needs %s", dlerror());
	return library;
}

static void *find(const char *function)
{
	void *symbol = dlsym(library_of(function), function);

	if (!symbol)
		errx(1, "%s", dlerror());
	return symbol;
}

/* Without a prototype, each argument must have its parameter's width. */
#define attempt(function, ...) ((int (*)())find(#function))(__VA_ARGS__)
#define call(function, ...) succeed(attempt(function, __VA_ARGS__), #function)

static void succeed(int result, const char *function)
{
	if (result)
		errx(1, "rank %d: %s gives %d", rank, function, result);
}

static void *comm, *send_buffer, *recv_buffer;
static char input[BYTES], output[BYTES], expected[BYTES];

static void open_gpu(void)
{
	int count = 0, device, version;
	void *context;

	if (attempt(cuInit, 0) || attempt(cuDeviceGetCount, &count) || !count)
		errx(STATUS_SKIP, "needs a GPU");
	call(ncclGetVersion, &version);
	printf("NCCL %d\n", version);
	call(cuDeviceGet, &device, rank % count);
	call(cuDevicePrimaryCtxRetain, &context, device);
	call(cuCtxSetCurrent, context);
	call(cuMemAlloc_v2, &send_buffer, sizeof(input));
	call(cuMemAlloc_v2, &recv_buffer, sizeof(output));
}

static void open_comm(void)
{
	struct unique_id mine = {}, all[RANKS_MAX];

	if (!rank)
		call(ncclGetUniqueId, &mine);
	gather(&mine, all, sizeof(mine));
	call(ncclCommInitRank, &comm, ranks, all[0], rank);
}

/* Returns the error that NCCL reports while the stream runs, if any. */
static int await_stream(void)
{
	uint64_t deadline = ina_now_ns() + PATIENCE_NS;
	int result, error = 0;

	while ((result = attempt(cuStreamQuery, NULL)) == CUDA_NOT_READY) {
		call(ncclCommGetAsyncError, comm, &error);
		if (error)
			return error;
		if (ina_now_ns() > deadline)
			errx(1, "rank %d: a collective does not end", rank);
		usleep(1000);
	}
	succeed(result, "cuStreamQuery");
	return 0;
}

static void expect_output(size_t bytes, const char *what)
{
	call(cuMemcpyDtoH_v2, output, recv_buffer, bytes);
	if (memcmp(output, expected, bytes))
		errx(1, "rank %d: %s of %zu bytes is wrong", rank, what, bytes);
}

static int allreduce(int type, int op, size_t count)
{
	static uint64_t first;
	size_t bytes = count * type_bytes(type);
	int error;

	first += BYTES;
	make_values(input, rank, first, count, type, op);
	make_values(expected, RESULT, first, count, type, op);
	call(cuMemcpyHtoD_v2, send_buffer, input, bytes);
	call(ncclAllReduce, send_buffer, recv_buffer, count, type, op, comm,
	     NULL);
	error = await_stream();
	if (!error)
		expect_output(bytes, "an allreduce");
	return error;
}

static void sum_each_type(void)
{
	for (int type = NCCL_INT32; type <= NCCL_BFLOAT16; type++) {
		succeed(allreduce(type, NCCL_SUM, BYTES / type_bytes(type)),
			"a large sum");
		succeed(allreduce(type, NCCL_SUM, 3), "a small sum");
	}
	succeed(allreduce(NCCL_INT32, NCCL_MAX, BYTES / 4 - 1), "a maximum");
	call(ncclCommDestroy, comm);
	puts("all results are right");
}

/* Returns false if NCCL has no algorithm for it. */
static bool gather_and_scatter(size_t count)
{
	size_t part = count * sizeof(float);
	int result;

	for (int from = 0; from < ranks; from++)
		make_values(expected + from * part, from, from * count, count,
			    NCCL_FLOAT32, NCCL_SUM);
	call(cuMemcpyHtoD_v2, send_buffer, expected + rank * part, part);
	result = attempt(ncclAllGather, send_buffer, recv_buffer, count,
			 NCCL_FLOAT32, comm, NULL);
	if (result == NCCL_INVALID_USAGE)
		return false;
	succeed(result ?: await_stream(), "an allgather");
	expect_output(ranks * part, "an allgather");

	make_values(input, rank, 0, ranks * count, NCCL_FLOAT32, NCCL_SUM);
	make_values(expected, RESULT, rank * count, count, NCCL_FLOAT32,
		    NCCL_SUM);
	call(cuMemcpyHtoD_v2, send_buffer, input, ranks * part);
	call(ncclReduceScatter, send_buffer, recv_buffer, count, NCCL_FLOAT32,
	     NCCL_SUM, comm, NULL);
	succeed(await_stream(), "a reduce-scatter");
	expect_output(part, "a reduce-scatter");
	return true;
}

static void move_parts(void)
{
	if (!gather_and_scatter(5) || !gather_and_scatter(BYTES / 4 / ranks))
		puts("no such algorithm");
	call(ncclCommDestroy, comm);
}

static void lose_a_rank(void)
{
	char all[RANKS_MAX];
	int error;

	succeed(allreduce(NCCL_FLOAT32, NCCL_SUM, BYTES / 4), "a sum");
	gather("", all, 1);
	if (rank == ranks - 1)
		_exit(0);
	error = allreduce(NCCL_FLOAT32, NCCL_SUM, BYTES / 4);
	call(ncclCommAbort, comm);
	printf("NCCL reports error %d\n", error);
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		open_gpu();
		return 0;
	}
	if (argc != 3)
		errx(2,
		     "usage: gpu_rank [FOLDER sums|parts|lose]; alone, it looks for a GPU");
	setlinebuf(stdout);
	find_ranks(argv[1]);
	open_gpu();
	open_comm();
	if (!strcmp(argv[2], "lose"))
		lose_a_rank();
	else if (!strcmp(argv[2], "parts"))
		move_parts();
	else
		sum_each_type();
	return 0;
}
