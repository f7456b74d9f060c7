/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The tag in a collective's messages. It encodes the call's arguments, so that
 * ranks notice when they differ.
 */
#ifndef INA_LIB_COLLECTIVE_TAG_H
#define INA_LIB_COLLECTIVE_TAG_H

#include "call.h"

u64 ina_call_tag(const struct ina_call *call);

/**
 * ina_explain_call_mismatch() - describe a mismatch by the two calls that differ
 * @fault: the transport's
 * @error: is left alone unless @fault is a mismatch between two calls of libina
 */
void ina_explain_call_mismatch(const struct ina_fault *fault,
			       char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_COLLECTIVE_TAG_H */
