/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How fast libina adds floats, and how much of them it loses. */
#ifndef INA_BENCH_FLOATS_H
#define INA_BENCH_FLOATS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include <util/macros.h>

/* Reads a command line whose one option is --json. */
bool wants_json(int argc, char **argv, const char *help);
/* Zeroed, aligned to a page. Exits if there is no memory. */
void *allocate(size_t bytes);

#endif /* INA_BENCH_FLOATS_H */
