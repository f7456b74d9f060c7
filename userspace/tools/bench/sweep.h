/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options and the report of `ina bench`, which bench/peers also uses. */
#ifndef INA_TOOLS_BENCH_SWEEP_H
#define INA_TOOLS_BENCH_SWEEP_H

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

/**
 * sweep_read_options() - parse the command line, or exit with a usage error
 * @sweep: is filled in
 * @argc: as for main()
 * @argv: as for main()
 */
void sweep_read_options(struct sweep *sweep, int argc, char **argv);

/**
 * sweep_run() - measure every size, type and operation that was asked for
 * @sweep: from sweep_read_options()
 * @peer: this rank
 * @report: with --json gets rank 0's results; otherwise it prints a table
 *
 * Context: collective, with the same @sweep on all ranks.
 *
 * Return: the exit status, which is 1 if a value was wrong.
 */
int sweep_run(const struct sweep *sweep, const struct bench_peer *peer,
	      json_t *report);

#endif /* INA_TOOLS_BENCH_SWEEP_H */
