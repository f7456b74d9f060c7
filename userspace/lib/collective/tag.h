/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a collective's messages carry, so that ranks notice a difference. */
#ifndef INA_LIB_TAG_H
#define INA_LIB_TAG_H

#include "call.h"

u64 ina_call_tag(const struct ina_call *call);

/*
 * Words a mismatch in the caller's terms. Leaves @error alone for any other
 * fault, or if the difference is not between two calls of libina.
 */
void ina_explain_calls(const struct ina_fault *fault,
		       char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_TAG_H */
