/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The values in a scenario file: numbers with units, and names. */
#ifndef INA_SIM_FRONT_VALUE_H
#define INA_SIM_FRONT_VALUE_H

#include <core/types.h>

enum value_kind {
	VALUE_COUNT, /* u32 */
	VALUE_SIZE, /* u64, in bytes */
	VALUE_TIME, /* u64, in nanoseconds */
	VALUE_RATE, /* double, in Gbit/s */
	VALUE_SHARE, /* double, 1 for 100% */
};

struct value_range {
	enum value_kind kind;
	double least, most;
};

/* Reads @text, the value of @name, into @field, or explains with -EINVAL. */
int value_read(const char *name, const char *text,
	       const struct value_range *range, void *field,
	       char error[INA_ERROR_BYTES]);

#endif /* INA_SIM_FRONT_VALUE_H */
