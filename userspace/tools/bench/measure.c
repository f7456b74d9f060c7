// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include <util/clock.h>

#include "bench.h"

enum round {
	WARM_UP,
	TIMED
};

/* Fills the receive buffer. In no type is this byte pattern a correct result. */
#define POISON 0x7f

struct trial {
	const struct bench_peer *peer;
	const struct bench_method *method;
	const struct bench_case *what;
	void *send, *recv;
	struct bench_values values;
};

/* Reduces one of the benchmark's own numbers over all ranks. */
static int64_t combine(const struct bench_peer *peer, int64_t mine,
		       enum ina_op op)
{
	int64_t all;

	peer->allreduce(peer->library, &mine, &all,
			&(struct bench_case){ 1, INA_INT64, op });
	return all;
}

/*
 * Fills the buffers. A broadcast is sent from the root's @recv, and every rank
 * keeps the expected values in @send.
 */
static void prepare(struct trial *trial, enum round round)
{
	size_t size = trial->what->count * bench_types[trial->what->type].size;
	bool broadcast = trial->method->collective == BENCH_BROADCAST;
	struct bench_peer source = *trial->peer;

	if (broadcast)
		source.rank = 0;
	trial->values = (struct bench_values){ round, trial->method->zeros };
	bench_fill(&source, trial->what, trial->values, trial->send);
	if (broadcast && !trial->peer->rank)
		memcpy(trial->recv, trial->send, size);
	else
		memset(trial->recv, POISON, size);
}

static void call(const struct trial *trial)
{
	const struct bench_peer *peer = trial->peer;

	if (trial->method->collective == BENCH_BROADCAST)
		peer->broadcast(peer->library, trial->recv, trial->what);
	else if (trial->method->collective == BENCH_REDUCE)
		peer->reduce(peer->library, trial->send, trial->recv,
			     trial->what);
	else
		peer->allreduce(peer->library, trial->send, trial->recv,
				trial->what);
}

static uint64_t time_call(const struct trial *trial)
{
	uint64_t start = ina_now_ns();

	call(trial);
	return ina_now_ns() - start;
}

static void warm_up(struct trial *trial)
{
	const struct bench_method *method = trial->method;
	uint64_t start, last = 0;

	if (!method->warmups && !method->warmup_ns)
		return;
	prepare(trial, WARM_UP);
	start = ina_now_ns();
	for (unsigned int i = 0; i < method->warmups; i++)
		last = time_call(trial);
	/* Go on while one more call, as long as the last, would fit on every rank. */
	while (method->warmup_ns &&
	       (uint64_t)combine(trial->peer, ina_now_ns() - start + last,
				 INA_MAX) < method->warmup_ns)
		last = time_call(trial);
}

static uint64_t count_wrong(const struct trial *trial)
{
	size_t size = bench_types[trial->what->type].size;
	const char *want = trial->send, *got = trial->recv;
	uint64_t wrong = 0;

	if (trial->method->collective == BENCH_REDUCE && trial->peer->rank)
		return 0;
	if (trial->method->collective != BENCH_BROADCAST)
		return bench_count_wrong(trial->peer, trial->what,
					 trial->values, got);
	for (size_t i = 0; i < trial->what->count; i++)
		wrong += !!memcmp(want + i * size, got + i * size, size);
	return wrong;
}

struct bench_result bench_measure(const struct bench_peer *peer,
				  const struct bench_method *method,
				  const struct bench_case *what, void *send,
				  void *recv)
{
	struct trial trial = { peer, method, what, send, .recv = recv };
	struct bench_result result = {};
	int64_t start, slowest, cpu;

	warm_up(&trial);
	prepare(&trial, TIMED);
	combine(peer, 0, INA_SUM); /* a barrier */
	cpu = ina_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	start = ina_now_ns();
	for (unsigned int i = 0; i < method->iterations; i++)
		call(&trial);
	slowest = ina_now_ns() - start;
	cpu = ina_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu;

	/*
	 * Wait for all ranks before checking, which takes CPU from those still
	 * timed.
	 */
	slowest = combine(peer, slowest, INA_MAX);
	result.time_us = (double)slowest / 1e3 / method->iterations;
	result.cpu_us = (double)combine(peer, cpu, INA_SUM) / peer->size / 1e3 /
			method->iterations;
	if (method->check)
		result.wrong = combine(peer, count_wrong(&trial), INA_SUM);
	return result;
}
