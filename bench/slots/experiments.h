/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The simulated experiments on sharing a switch. Each prints Markdown. */
#ifndef INA_BENCH_SLOTS_EXPERIMENTS_H
#define INA_BENCH_SLOTS_EXPERIMENTS_H

#include "run.h"

void straggler(const struct options *options);
void preemption(const struct options *options);
void grid(const struct options *options);
void overload(const struct options *options);
void fairness(const struct options *options);
void ranks(const struct options *options);
void scale(const struct options *options);

#endif /* INA_BENCH_SLOTS_EXPERIMENTS_H */
