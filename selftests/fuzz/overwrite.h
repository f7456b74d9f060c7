/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A writer that ignores a flow's lock. It changes a value just as the core is
 * about to read it, so it reaches what a thread would hit only by luck.
 */
#ifndef INA_FUZZ_OVERWRITE_H
#define INA_FUZZ_OVERWRITE_H

#include "fuzz.h"

/* ASan's checks of a load, which overwrite.c wraps. */
void __real___asan_load1(void *at);
void __real___asan_load2(void *at);
void __real___asan_load4(void *at);
void __real___asan_load8(void *at);

/* A step: chooses which of the coming reads to change, and how. */
void overwrite_begin(struct input *input);
void overwrite_end(void);
/* Whether the input has had its share of time, counted in reads. */
bool overwrite_exhausted(void);

#endif /* INA_FUZZ_OVERWRITE_H */
