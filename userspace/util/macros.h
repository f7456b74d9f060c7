/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * util holds what any of ina's programs may need, once each: clock, text, files,
 * child processes and the event loop, and in net/ addresses and UDP sockets.
 * It needs only libc. May use: core.
 *
 * This header has the kernel's macros that userspace lacks.
 */
#ifndef INA_UTIL_MACROS_H
#define INA_UTIL_MACROS_H

#include <stddef.h>

/* The kselftest harness has it too. */
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))

#endif /* INA_UTIL_MACROS_H */
