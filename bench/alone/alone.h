/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Benchmarks that compare ina with no other library. Each runs on every rank of a
 * lab.
 */
#ifndef INA_BENCH_ALONE_H
#define INA_BENCH_ALONE_H

#include <tools/bench/bench.h>

#include "../common/command.h"

#define MIB (1 << 20)

/* job.c. These exit if they fail. The bench_peer's library is a struct ina_comm. */
struct bench_peer alone_join(void);
int64_t alone_max(const struct bench_peer *peer, int64_t mine);
/* The slowest rank's time for a checked float32 sum, in microseconds. */
double alone_sum(const struct bench_peer *peer, size_t bytes,
		 unsigned int iterations, void *send, void *recv);
/* Memory that is already faulted in. */
void *alone_buffer(size_t bytes);

/* Each returns its report. */
json_t *measure_idle(void);
json_t *measure_growth(void);
json_t *measure_lanes(void);

#endif /* INA_BENCH_ALONE_H */
