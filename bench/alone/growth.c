// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Time and memory as the message grows. Every size sums the same buffer piece by
 * piece, and the sizes alternate, so that caches and drift in the machine's speed
 * affect all alike.
 */
#include <sys/resource.h>

#include "../common/median.h"
#include "alone.h"

#define WHOLE_MIB 320
#define SIZES 3
#define ROUNDS 3

static const size_t size_mib[SIZES] = { 32, 160, WHOLE_MIB };

static double ms_per_mib(const struct bench_peer *peer, size_t mib, char *send,
			 char *recv)
{
	double time_us = 0;

	for (size_t at = 0; at < WHOLE_MIB; at += mib)
		time_us += alone_sum(peer, mib * MIB, 1, send + at * MIB,
				     recv + at * MIB);
	return time_us / 1e3 / WHOLE_MIB;
}

/* The highest peak memory of any rank so far, less the two buffers. */
static double memory_mib(const struct bench_peer *peer)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return (double)alone_max(peer, usage.ru_maxrss) / 1024 - 2 * WHOLE_MIB;
}

json_t *measure_growth(void)
{
	char *send = alone_buffer((size_t)WHOLE_MIB * MIB);
	char *recv = alone_buffer((size_t)WHOLE_MIB * MIB);
	double times[SIZES][ROUNDS], memory[SIZES];
	struct bench_peer peer = alone_join();
	json_t *report = json_array();

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < SIZES; i++) {
			times[i][round] =
				ms_per_mib(&peer, size_mib[i], send, recv);
			if (!round)
				memory[i] = memory_mib(&peer);
		}
	}
	for (int i = 0; i < SIZES; i++) {
		double median = sort_for_median(times[i], ROUNDS);

		json_array_append_new(report,
				      json_pack("{si sf sf sf sf}", "size_mib",
						(int)size_mib[i], "ms_per_mib",
						median, "least", times[i][0],
						"most", times[i][ROUNDS - 1],
						"memory_mib", memory[i]));
	}
	ina_destroy(peer.library);
	return report;
}
