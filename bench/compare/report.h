/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prints the outcome of a comparison, as text or as JSON. */
#ifndef INA_BENCH_COMPARE_REPORT_H
#define INA_BENCH_COMPARE_REPORT_H

#include "compare.h"

void report(const struct comparison *comparison, struct series all[SIDES]);

#endif /* INA_BENCH_COMPARE_REPORT_H */
