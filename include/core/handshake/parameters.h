/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's agreed parameters, which rank 0 chooses and the other ranks check. */
#ifndef INA_CORE_HANDSHAKE_PARAMETERS_H
#define INA_CORE_HANDSHAKE_PARAMETERS_H

#include <core/transfer/flow.h>

/**
 * ina_params_make() - choose a job's parameters, other than token and first
 *     sequence number
 * @params: gets them
 * @size: the number of ranks
 * @dedicated: how many ranks only reduce; with 0, all ranks take turns as
 *     reducer
 * @payload: bytes in a full fragment
 */
void ina_params_make(struct ina_params *params, u32 size, u32 dedicated,
		     u32 payload);

bool ina_payload_valid(u32 payload);

/**
 * ina_params_valid() - check parameters that come from outside
 * @params: untrusted
 * @size: the number of ranks that they must be for
 *
 * The bounds of every index and offset in the core depend on this check.
 *
 * Return: true if they are safe to use.
 */
bool ina_params_valid(const struct ina_params *params, u32 size);

#endif /* INA_CORE_HANDSHAKE_PARAMETERS_H */
