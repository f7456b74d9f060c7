/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_BENCH_MEDIAN_H
#define INA_BENCH_MEDIAN_H

#include <stdlib.h>

static inline int by_value(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/* Sorts @values in place, and returns their median. */
static inline double sort_for_median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_value);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif /* INA_BENCH_MEDIAN_H */
