/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a collective's messages carry, so that ranks notice a difference. */
#ifndef INA_LIB_TAG_H
#define INA_LIB_TAG_H

#include "format.h"

#define INA_COUNT_BITS 44
#define INA_COUNT_MAX ((1ULL << INA_COUNT_BITS) - 1)

/* The kinds of message in a collective. */
enum ina_phase {
	INA_PHASE_VALUES,
	INA_PHASE_EXPONENTS,
	INA_PHASE_SPECIALS,
	INA_PHASE_GATHER,
};

u64 ina_call_tag(size_t count, enum ina_type type, enum ina_op op,
		 enum ina_phase phase);

/*
 * Words a mismatch in the caller's terms. Leaves @error alone for any other
 * fault, or if the difference is not between two calls of libina.
 */
void ina_explain_calls(const struct ina_fault *fault,
		       char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_TAG_H */
