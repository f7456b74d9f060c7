// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include <common/clock.h>

#include "bench.h"

enum round {
	WARM_UP,
	TIMED
};

/* In every type, a value that no case has as its result. */
#define POISON 0x7f

static int64_t combine(const struct bench_peer *peer, int64_t mine,
		       enum ina_op op)
{
	int64_t all;

	peer->allreduce(peer->library, &mine, &all,
			&(struct bench_case){ 1, INA_INT64, op });
	return all;
}

struct bench_result bench_measure(const struct bench_peer *peer,
				  const struct bench_method *method,
				  const struct bench_case *what, void *send,
				  void *recv)
{
	struct bench_result result = {};
	int64_t start, slowest;

	if (method->warmups)
		bench_fill(peer, what, WARM_UP, send);
	for (unsigned int i = 0; i < method->warmups; i++)
		peer->allreduce(peer->library, send, recv, what);

	bench_fill(peer, what, TIMED, send);
	memset(recv, POISON, what->count * bench_types[what->type].size);
	combine(peer, 0, INA_SUM); /* a barrier */
	start = now_ns();
	for (unsigned int i = 0; i < method->iterations; i++)
		peer->allreduce(peer->library, send, recv, what);

	/* Before checking, which would take the CPU from ranks still being timed. */
	slowest = combine(peer, now_ns() - start, INA_MAX);
	result.time_us = (double)slowest / 1e3 / method->iterations;
	if (method->check)
		result.wrong = combine(
			peer, bench_count_wrong(peer, what, TIMED, recv),
			INA_SUM);
	return result;
}
