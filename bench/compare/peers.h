/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Runs Open MPI's or Gloo's side of a comparison. */
#ifndef INA_BENCH_COMPARE_PEERS_H
#define INA_BENCH_COMPARE_PEERS_H

#include "compare.h"

char *peer_program(enum side side);
/* Adds one repeat to @series. The first call searches for the best settings. */
void measure_peer(const struct comparison *comparison, enum side side,
		  struct series *series);

#endif /* INA_BENCH_COMPARE_PEERS_H */
