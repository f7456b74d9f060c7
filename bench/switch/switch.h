/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_BENCH_SWITCH_H
#define INA_BENCH_SWITCH_H

#include "load.h"

enum path {
	PATH_TEST_RUN,
	PATH_VETH,
	PATHS
};

enum program {
	PROGRAM_COUNT,
	PROGRAM_READ,
	PROGRAM_SWITCH,
	PROGRAMS
};

/* Pins the process to one core, and moves it to a new network namespace. */
void paths_prepare(u32 payload);
/* The time for one contribution, in ns. Exits if a sum is wrong or missing. */
double path_measure(enum path path, enum program program);

#endif /* INA_BENCH_SWITCH_H */
