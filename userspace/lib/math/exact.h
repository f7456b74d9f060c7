/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Encodings that lose nothing. A float min or max travels as integers that
 * order as the floats do. A mean of integers travels in twice the bytes, so
 * that its sum cannot wrap.
 */
#ifndef INA_LIB_MATH_EXACT_H
#define INA_LIB_MATH_EXACT_H

#include "format.h"

/**
 * ina_exact_bytes() - return the bytes that one value takes in a message
 * @type: the values'
 * @op: the reduction
 */
size_t ina_exact_bytes(enum ina_type type, enum ina_op op);

/**
 * ina_exact_width() - return the bytes of each word that the flow combines
 * @type: the values'
 * @op: the reduction
 */
size_t ina_exact_width(enum ina_type type, enum ina_op op);

/**
 * ina_exact_encode() - turn values into words
 * @type: the values'
 * @op: the reduction; not a sum or mean of floats
 * @ranks: the job's size
 * @words: the result
 * @values: need no alignment
 * @count: the number of values
 */
void ina_exact_encode(enum ina_type type, enum ina_op op, int ranks,
		      void *words, const void *values, size_t count);

/**
 * ina_exact_decode() - turn reduced words back into values
 * @type: the values'
 * @op: as for ina_exact_encode()
 * @ranks: the job's size
 * @values: the result; need no alignment
 * @words: the flow's result
 * @count: the number of values
 */
void ina_exact_decode(enum ina_type type, enum ina_op op, int ranks,
		      void *values, const void *words, size_t count);

#endif /* INA_LIB_MATH_EXACT_H */
