/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The input as files. Form feeds part them, and they are named "0" to "3".
 * While they are mounted, a reader can open no other: inputs name paths too.
 */
#ifndef INA_FUZZ_FILES_H
#define INA_FUZZ_FILES_H

#include "fuzz.h"

#define FILES_MAX 4

extern const char *const file_names[FILES_MAX];

/* Returns how many there are, at least one. */
u32 files_mount(const struct input *input);
void files_unmount(void);

#endif /* INA_FUZZ_FILES_H */
