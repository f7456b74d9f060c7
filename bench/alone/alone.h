/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Benchmarks of ina without a peer. Each runs on every rank of a lab. */
#ifndef INA_BENCH_ALONE_H
#define INA_BENCH_ALONE_H

#include <tools/bench/bench.h>

#include "../compare/command.h"

#define MIB (1 << 20)

/* These exit if they fail. The peer's library is its struct ina_comm. */
struct bench_peer alone_join(void);
int64_t alone_most(const struct bench_peer *peer, int64_t mine);
/* The slowest rank's time for a checked float32 sum, in microseconds. */
double alone_sum(const struct bench_peer *peer, size_t bytes,
		 unsigned int iterations, void *send, void *recv);
/* Memory whose pages are there. */
void *alone_buffer(size_t bytes);

/* Each returns its report. */
json_t *measure_idle(void);
json_t *measure_growth(void);
json_t *measure_lanes(void);

#endif /* INA_BENCH_ALONE_H */
