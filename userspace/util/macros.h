/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The kernel's macros that userspace lacks. */
#ifndef INA_COMMON_MACROS_H
#define INA_COMMON_MACROS_H

#include <stddef.h>

/* The kselftest harness has it too. */
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

#define container_of(pointer, type, member) \
	((type *)((char *)(pointer) - offsetof(type, member)))

#endif /* INA_COMMON_MACROS_H */
