/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What all planners need: growing arrays, a clock and errors. */
#ifndef INA_PLAN_BASE_H
#define INA_PLAN_BASE_H

#include <jansson.h>

#include <util/must.h>
#include <util/lines.h>

#define PLAN_ERROR_BYTES 1024

/* The planners' inputs are bounded, so they end the program if memory does. */
char *plan_strdup(const char *text);
/* Makes room for a zeroed element after @count, in an array that only it grew. */
void *plan_grow(void *array, size_t count, size_t size);
/* Appends a zeroed element to @array, and is its address. */
#define plan_append(array, count)                                 \
	((array) = plan_grow(array, count, sizeof(*(array))), \
	 &(array)[(count)++])

/* For qsort(), of doubles. */
int plan_ascending(const void *left, const void *right);

/* A clock that only goes forward. */
double plan_seconds(void);

/* Writes the reason to @error and returns @err. */
int plan_explain(char error[PLAN_ERROR_BYTES], int err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif /* INA_PLAN_BASE_H */
