/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_BENCH_ROUTE_GRID_H
#define INA_BENCH_ROUTE_GRID_H

#include "bench.h"

/* Prints the table of large jobs on large networks. */
void grid(const struct settings *settings);

#endif /* INA_BENCH_ROUTE_GRID_H */
