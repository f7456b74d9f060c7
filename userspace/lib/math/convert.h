/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Conversions between the float types. */
#ifndef INA_LIB_MATH_CONVERT_H
#define INA_LIB_MATH_CONVERT_H

#include <ina/ina.h>
#include <stddef.h>

/**
 * ina_floats_convert() - convert an array from one float type to another
 * @to: needs no alignment; may be @from if @to_type is no wider, and otherwise
 *	does not overlap it
 * @to_type: any float type
 * @from: needs no alignment
 * @from_type: any float type
 * @count: of elements
 *
 * Each value is rounded once, to nearest with ties to even, whatever the
 * caller's rounding and flush-to-zero modes. A value that is too large becomes
 * an infinity, and every NaN the positive quiet one without a payload.
 */
void ina_floats_convert(void *to, enum ina_type to_type, const void *from,
			enum ina_type from_type, size_t count);

#endif /* INA_LIB_MATH_CONVERT_H */
