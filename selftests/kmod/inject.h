/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The kernel's fault injection. */
#ifndef INA_SELFTESTS_KMOD_INJECT_H
#define INA_SELFTESTS_KMOD_INJECT_H

#include "job.h"

bool inject_possible(void);
void inject_reset(void);

/* Lets slab allocations and user copies count, and with @pages pages too. */
void inject_prepare(bool pages);
/* Of the slab's, only those with @function on their stack. */
void inject_only_under(const char *function);
/* This thread's @nth from now fails. */
void inject_arm(u32 nth);
/* Returns whether it came to that. */
bool inject_disarm(void);

/* Fails so many in a hundred of those with the module on their stack. */
void inject_by_chance(u32 percent);

#endif /* INA_SELFTESTS_KMOD_INJECT_H */
