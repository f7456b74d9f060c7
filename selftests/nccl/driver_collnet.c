// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* CollNet, as NCCL's proxy drives it. */
#include <util/clock.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "driver.h"

#define UNTOUCHED 0x5a

/* A call in flight. Its result is values @first and on, of which there are @count. */
struct step {
	void *request;
	char *send, *recv;
	int collective, type, op;
	uint64_t first;
	size_t count, bytes, rank_count;
};

static struct step steps[STEPS];
static uint64_t posted, finished;
static void *comm, *send_region, *recv_region;
static char *buffers, *expected;
static size_t step_bytes;

bool collnet_open(const struct options *options)
{
	char mine[NCCL_HANDLE_BYTES], all[RANKS_MAX][NCCL_HANDLE_BYTES];
	void *handles[RANKS_MAX], *listener;
	size_t bytes = 2 * STEPS * options->bytes;

	check(coll.listen(NULL, options->dev, mine, &listener));
	gather(mine, all, sizeof(mine));
	for (int i = 0; i < ranks; i++)
		handles[i] = all[i];
	if (coll.connect(handles, ranks, rank, listener, &comm))
		return false;
	check(coll.close_listen(listener));

	step_bytes = options->bytes;
	expected = must_alloc(1, step_bytes);
	buffers = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffers == MAP_FAILED)
		err(1, "mmap");
	check(coll.register_memory(comm, buffers, bytes, NCCL_HOST_MEMORY,
				   &recv_region));
	check(coll.register_memory(comm, buffers, bytes, NCCL_HOST_MEMORY,
				   &send_region));
	for (int i = 0; i < STEPS; i++) {
		steps[i].send = buffers + i * step_bytes;
		steps[i].recv = buffers + (STEPS + i) * step_bytes;
	}
	return true;
}

/* In NCCL's order, in which the buffers are gone before the close. */
void collnet_close(void)
{
	check(coll.deregister_memory(comm, recv_region));
	munmap(buffers, 2 * STEPS * step_bytes);
	check(coll.deregister_memory(comm, send_region));
	check(coll.close(comm));
	free(expected);
}

static void check_result_of(const struct step *step)
{
	size_t unit = type_bytes(step->type), bytes = step->count * unit;

	if (step->collective != NCCL_ALLGATHER)
		make_values(expected, RESULT, step->first, step->count,
			    step->type, step->op);
	else
		for (size_t i = 0; i < step->count; i++)
			make_values(expected + i * unit,
				    (step->first + i) / step->rank_count,
				    step->first + i, 1, step->type, step->op);
	if (memcmp(step->recv, expected, bytes) ||
	    (bytes < step_bytes && step->recv[bytes] != UNTOUCHED))
		errx(1,
		     "rank %d: wrong result of collective %d, type %d, operation %d, %zu values",
		     rank, step->collective, step->type, step->op, step->count);
}

/* NCCL spins here. The driver sleeps, since all ranks share a few cores. */
static void finish_oldest(void)
{
	struct step *step = &steps[finished++ % STEPS];
	int done = 0, bytes, result;

	while (!(result = coll.test(step->request, &done, &bytes)) && !done)
		usleep(500);
	if (result)
		collnet_close();
	check_result(result, "CollNet's test");
	if ((size_t)bytes != step->bytes)
		errx(1, "test gives %d bytes, not %zu", bytes, step->bytes);
	check_result_of(step);
}

static void finish_all(void)
{
	while (finished < posted)
		finish_oldest();
}

static struct step *next_step(int collective, int type, int op, uint64_t first,
			      size_t count)
{
	struct step *step = &steps[posted % STEPS];

	if (posted++ == finished + STEPS)
		finish_oldest();
	*step = (struct step){ .send = step->send,
			       .recv = step->recv,
			       .collective = collective,
			       .type = type,
			       .op = op,
			       .first = first,
			       .count = count,
			       .bytes = count * type_bytes(type) };
	memset(step->recv, UNTOUCHED, MIN(step->bytes + 1, step_bytes));
	return step;
}

static void allreduce(int type, int op, size_t count)
{
	struct step *step =
		next_step(NCCL_ALLREDUCE, type, op, posted << 32, count);

	make_values(step->send, rank, step->first, count, type, op);
	while (!step->request)
		check(coll.allreduce(comm, step->send, step->recv, count, type,
				     op, send_region, recv_region,
				     &step->request));
}

/* Values @first to @end of all ranks' parts, each of which has @rank_count. */
static void window(int collective, int type, size_t rank_count, size_t first,
		   size_t end)
{
	struct step *step =
		next_step(collective, type, NCCL_SUM, first, end - first);
	size_t own = MAX(first, rank * rank_count), unit = type_bytes(type);
	size_t own_count = MAX(own, MIN(end, (rank + 1) * rank_count)) - own;
	struct nccl_part_v9 part = { recv_region, step->recv, step->bytes };

	step->rank_count = rank_count;
	if (collective == NCCL_ALLGATHER) {
		make_values(step->send, rank, own, own_count, type, NCCL_SUM);
		check(coll.allgather(comm, step->send, 1, &part,
				     rank_count * unit, first * unit,
				     step->bytes, send_region, &step->request));
		return;
	}
	make_values(step->send, rank, first, step->count, type, NCCL_SUM);
	step->first = own;
	step->count = own_count;
	part = (struct nccl_part_v9){ send_region, step->send, step->bytes };
	check(coll.reduce_scatter(comm, 1, &part, step->recv, rank_count * unit,
				  first * unit, step->bytes, type, NCCL_SUM,
				  recv_region, &step->request));
}

/* One window for all, windows that span several parts, and several in each part. */
static void every_window(int collective, int type)
{
	size_t most = step_bytes / type_bytes(type);
	size_t rank_counts[] = { most / ranks, most / 3 + 1, most + 5 };

	for (int i = 0; i < 3; i++) {
		size_t all = ranks * rank_counts[i];

		for (size_t first = 0; first < all; first += most)
			window(collective, type, rank_counts[i], first,
			       MIN(first + most, all));
	}
}

void collnet_every_call(const struct options *options)
{
	for (int type = 0; type <= NCCL_BFLOAT16 + 2; type++) {
		for (int op = NCCL_SUM; op <= NCCL_MIN; op++) {
			int supported;

			check(coll.supports(type, op, &supported));
			if (!supported)
				continue;
			printf("allreduce of type %d with operation %d\n", type,
			       op);
			allreduce(type, op, step_bytes / type_bytes(type));
			allreduce(type, op, 1 + type);
		}
	}
	if (coll.allgather) {
		every_window(NCCL_ALLGATHER, NCCL_FLOAT16);
		every_window(NCCL_REDUCE_SCATTER, NCCL_FLOAT32);
	}
	finish_all();
	printf("%s are right\n",
	       coll.allgather ? "all three collectives" : "allreduces");
}

/*
 * Ranks must make as many calls, so rank 0 names the last in a file. No rank can be
 * more than STEPS calls ahead of it.
 */
static bool is_last(const struct options *options, uint64_t began_ns)
{
	static unsigned long long last;
	char text[32] = "";

	if (!last && !rank && !goes_on(options, began_ns)) {
		snprintf(text, sizeof(text), "%llu", posted + STEPS + 2ULL);
		if (symlink(text, "last"))
			err(1, "last");
	}
	if (!last && readlink("last", text, sizeof(text) - 1) > 0)
		last = strtoull(text, NULL, 10);
	return last && posted >= last;
}

/* The rate leaves out the first STEPS calls, in which the windows open. */
void collnet_stream(const struct options *options)
{
	size_t count = step_bytes / sizeof(float);
	uint64_t began;

	while (finished < STEPS)
		allreduce(NCCL_FLOAT32, NCCL_SUM, count);
	puts("summing");
	began = ina_now_ns();
	while (!is_last(options, began))
		allreduce(NCCL_FLOAT32, NCCL_SUM, count);
	finish_all();
	printf("%.2f Mbit/s\n",
	       (finished - STEPS) * step_bytes * 8e3 / (ina_now_ns() - began));
}
