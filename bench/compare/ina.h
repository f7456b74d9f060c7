/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Runs ina's side of a comparison, and starts and stops the lab's daemons. */
#ifndef INA_BENCH_COMPARE_INA_H
#define INA_BENCH_COMPARE_INA_H

#include "compare.h"

/* Adds one repeat to @series. */
void measure_ina(const struct comparison *comparison, struct series *series);
/*
 * Runs `ina lab daemon NODE @action` for each host that has a daemon if
 * @on_hosts, and otherwise for each switch and endpoint.
 */
void set_daemons(const struct comparison *comparison, bool on_hosts,
		 const char *action);

#endif /* INA_BENCH_COMPARE_INA_H */
