// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <sys/mman.h>

#include "alone.h"

static void allreduce(void *comm, const void *send, void *recv,
		      const struct bench_case *what)
{
	if (ina_allreduce(comm, send, recv, what->count, what->type, what->op))
		errx(1, "%s", ina_last_error(comm));
}

struct bench_peer alone_join(void)
{
	struct ina_comm *comm;

	if (ina_init(&comm))
		errx(1, "%s", ina_last_error(NULL));
	return (struct bench_peer){ ina_rank(comm), ina_size(comm), allreduce,
				    .library = comm };
}

int64_t alone_max(const struct bench_peer *peer, int64_t mine)
{
	allreduce(peer->library, &mine, &mine,
		  &(struct bench_case){ 1, INA_INT64, INA_MAX });
	return mine;
}

double alone_sum(const struct bench_peer *peer, size_t bytes,
		 unsigned int iterations, void *send, void *recv)
{
	struct bench_case what = { bytes / sizeof(float), INA_FLOAT32,
				   INA_SUM };
	struct bench_method method = { iterations, .check = true };
	struct bench_result result =
		bench_measure(peer, &method, &what, send, recv);

	if (result.wrong)
		errx(1, "a sum of %zu bytes is wrong", bytes);
	return result.time_us;
}

void *alone_buffer(size_t bytes)
{
	void *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (buffer == MAP_FAILED)
		err(1, "no memory for %zu bytes", bytes);
	return buffer;
}
