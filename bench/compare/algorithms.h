/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The peers' algorithms that are tried. */
#ifndef INA_BENCH_COMPARE_ALGORITHMS_H
#define INA_BENCH_COMPARE_ALGORITHMS_H

#include "compare.h"

struct algorithm {
	const char *name;
	const char *number; /* MPI's coll_tuned_COLLECTIVE_algorithm */
	bool for_large, for_quick,
		for_narrow; /* in which comparisons it is tried */
	bool segmented; /* it takes the size of a segment */
};

/* The one most likely to be fastest comes first. An empty entry ends the list. */
const struct algorithm *algorithms_of(enum side side,
				      enum bench_collective collective);

#endif /* INA_BENCH_COMPARE_ALGORITHMS_H */
