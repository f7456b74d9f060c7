// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/handshake/parameters.h>

void ina_terms_make(struct ina_terms *terms, u32 size, u32 dedicated,
		    u32 payload)
{
	u32 reducers = dedicated ?: size;

	terms->size = size;
	terms->dedicated = dedicated;
	terms->payload = payload;
	terms->blocks = (struct ina_blocks){ .fragments = 1 };
	terms->window = INA_WINDOW_MAX;
	while (2 * terms->window * payload > INA_STORE_BYTES)
		terms->window /= 2;
	terms->columns = INA_COLUMNS_MAX / reducers * reducers;
	for (u32 i = 0; i < terms->columns; i++)
		terms->reducer[i] = size - reducers + i % reducers;
}

bool ina_payload_valid(u32 payload)
{
	return payload >= INA_PAYLOAD_MIN && payload <= INA_PAYLOAD_MAX &&
	       !(payload % INA_GRANULE);
}

bool ina_terms_valid(const struct ina_terms *terms, u32 size)
{
	if (terms->size != size || terms->dedicated >= size ||
	    !ina_payload_valid(terms->payload) || !terms->blocks.fragments ||
	    ina_count_bits(terms->window) != 1 ||
	    terms->window > INA_WINDOW_MAX ||
	    2 * terms->window * terms->payload > INA_STORE_BYTES ||
	    !terms->columns || terms->columns > INA_COLUMNS_MAX)
		return false;
	for (u32 i = 0; i < terms->columns; i++)
		if (terms->reducer[i] >= size)
			return false;
	return true;
}
