/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options and the report of `ina bench`, which the MPI peer shares. */
#ifndef INA_CLI_SWEEP_H
#define INA_CLI_SWEEP_H

#include "bench.h"
#include <jansson.h>

#define SWEEP_BYTES_MAX (64ULL << 30)

struct sweep {
	uint64_t min_bytes, max_bytes, step_bytes;
	unsigned int step_factor; /* 1: add @step_bytes */
	unsigned int types, ops; /* a bit for each */
	struct bench_method method;
	unsigned int priority;
	unsigned int precision; /* 0: by the type */
	bool json;
};

extern const char *const sweep_op_names[];

void sweep_read_options(struct sweep *sweep, int argc, char **argv);

/*
 * Measures every case, and returns the exit status. Rank 0 prints a table, or
 * with --json adds the results to @report.
 */
int sweep_run(const struct sweep *sweep, const struct bench_peer *peer,
	      json_t *report);

#endif /* INA_CLI_SWEEP_H */
