// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/handshake/parameters.h>

void ina_params_make(struct ina_params *params, u32 size, u32 dedicated,
		     u32 payload)
{
	u32 reducers = dedicated ?: size;

	params->size = size;
	params->dedicated = dedicated;
	params->payload = payload;
	params->blocks = (struct ina_blocks){ .fragments = 1 };
	params->window = INA_WINDOW_MAX;
	while (2 * params->window * payload > INA_STORE_BYTES)
		params->window /= 2;
	params->columns = INA_COLUMNS_MAX / reducers * reducers;
	for (u32 i = 0; i < params->columns; i++)
		params->reducer[i] = size - reducers + i % reducers;
}

bool ina_payload_valid(u32 payload)
{
	return payload >= INA_PAYLOAD_MIN && payload <= INA_PAYLOAD_MAX &&
	       !(payload % INA_GRANULE);
}

bool ina_params_valid(const struct ina_params *params, u32 size)
{
	if (params->size != size || params->dedicated >= size ||
	    !ina_payload_valid(params->payload) || !params->blocks.fragments ||
	    ina_count_bits(params->window) != 1 ||
	    params->window > INA_WINDOW_MAX ||
	    2 * params->window * params->payload > INA_STORE_BYTES ||
	    !params->columns || params->columns > INA_COLUMNS_MAX)
		return false;
	for (u32 i = 0; i < params->columns; i++)
		if (params->reducer[i] >= size)
			return false;
	return true;
}
