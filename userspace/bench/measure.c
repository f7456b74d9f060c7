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

static int64_t cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

struct bench_result bench_measure(const struct bench_peer *peer,
				  const struct bench_method *method,
				  const struct bench_case *what, void *send,
				  void *recv)
{
	struct bench_result result = {};
	int64_t start, slowest, cpu;

	if (method->warmups)
		bench_fill(peer, what, WARM_UP, send);
	for (unsigned int i = 0; i < method->warmups; i++)
		peer->allreduce(peer->library, send, recv, what);

	bench_fill(peer, what, TIMED, send);
	memset(recv, POISON, what->count * bench_types[what->type].size);
	combine(peer, 0, INA_SUM); /* a barrier */
	cpu = cpu_ns();
	start = now_ns();
	for (unsigned int i = 0; i < method->iterations; i++)
		peer->allreduce(peer->library, send, recv, what);
	slowest = now_ns() - start;
	cpu = cpu_ns() - cpu;

	/* Before checking, which would take the CPU from ranks still being timed. */
	slowest = combine(peer, slowest, INA_MAX);
	result.time_us = (double)slowest / 1e3 / method->iterations;
	result.cpu_us = (double)combine(peer, cpu, INA_SUM) / peer->size / 1e3 /
			method->iterations;
	if (method->check)
		result.wrong = combine(
			peer, bench_count_wrong(peer, what, TIMED, recv),
			INA_SUM);
	return result;
}
