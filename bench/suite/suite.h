/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * make bench: runs every case of docs/measurements/performance.md, and compares
 * it with its targets. cases.c lists them, main.c runs them through the other
 * benchmarks' programs, and plots.c draws the docs' plots.
 */
#ifndef INA_BENCH_SUITE_H
#define INA_BENCH_SUITE_H

#include <stdbool.h>

#include "../common/command.h"

#define VERSUS_MAX 2

/* The least that a case should reach. Zero: no target. */
struct targets {
	double ratio; /* ina's speed over the best baseline's */
	double line; /* ina's rate over the link's */
	double cpu_ratio; /* Gloo's CPU time on a host over ina's */
	/* ina's rate over its rate in an earlier case of the same group. */
	struct {
		const char *name;
		double least;
	} versus[VERSUS_MAX];
};

struct suite_case {
	const char *group, *name;
	const char *options; /* for bench/compare, separated by spaces */
	struct targets targets;
};

/* Ends with an empty entry. A group's cases are together. */
extern const struct suite_case suite_cases[];

/* Draws @group's plot, if it has one and is in @results. False if writing fails. */
bool draw_plot(const char *folder, const char *group, const json_t *results);

#endif /* INA_BENCH_SUITE_H */
