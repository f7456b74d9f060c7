/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What ina's runs and the peers' runs share: commands, sizes and reports. */
#ifndef INA_BENCH_COMPARE_LAUNCH_H
#define INA_BENCH_COMPARE_LAUNCH_H

#include "compare.h"

void set_mpi_environment(const struct comparison *comparison);
struct command mpirun_command(const struct comparison *comparison,
			      unsigned int deadline_seconds);
/* The rate of the lab's slowest link, in bit/s; 0 if the links are not shaped. */
uint64_t slowest_rate(const struct comparison *comparison);
unsigned int calls_to_time(const struct comparison *comparison, uint64_t size);
void add_bench_options(struct command *command,
		       const struct comparison *comparison, uint64_t size,
		       unsigned int calls);
/* A call's time in microseconds, from the report of `ina bench --json` or a peer. */
double time_of(const json_t *report);
/* Adds one repeat to @series, which takes over the reference to @report. */
void series_add(struct series *series, json_t *report);

#endif /* INA_BENCH_COMPARE_LAUNCH_H */
