/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The reductions that need no exponents: all of integers, and min and max. */
#ifndef INA_LIB_EXACT_H
#define INA_LIB_EXACT_H

#include "format.h"

/* The bytes that one value takes in a message, and those of each word. */
size_t ina_exact_bytes(enum ina_type type, enum ina_op op);
size_t ina_exact_width(enum ina_type type, enum ina_op op);

void ina_exact_encode(enum ina_type type, enum ina_op op, int ranks,
		      void *words, const void *values, size_t count);
void ina_exact_decode(enum ina_type type, enum ina_op op, int ranks,
		      void *values, const void *words, size_t count);

#endif /* INA_LIB_EXACT_H */
