/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* make bench: every case of docs/measurements/performance.md, against its target. */
#ifndef INA_BENCH_SUITE_H
#define INA_BENCH_SUITE_H

#include <stdbool.h>

#include "../compare/command.h"

#define VERSUS_MAX 2

/* The least that a case should reach. Zero: no target. */
struct targets {
	double ratio; /* of its speed to the best baseline's */
	double line; /* of its rate to the link's */
	double thrift; /* of Gloo's CPU time on a host to its own */
	/* Of its rate to that of an earlier case of its group. */
	struct {
		const char *name;
		double least;
	} versus[VERSUS_MAX];
};

struct suite_case {
	const char *group, *name;
	const char *options; /* of compare, parted by spaces */
	struct targets targets;
};

/* Ends with an empty entry. A group's cases are together. */
extern const struct suite_case suite_cases[];

/* Draws those of the docs' plots whose cases are among @results. */
void draw_plots(const char *folder, const json_t *results);

#endif /* INA_BENCH_SUITE_H */
