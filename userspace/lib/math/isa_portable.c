// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The loops in integer arithmetic, for any processor. */
#include <core/floats/combine_integer.h>
#include <core/payload.h>

#include "isa_loops.h"

static void convert(void *to, enum ina_float to_format, const void *from,
		    enum ina_float from_format, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		u64 bits = ina_float_dispatch(from_format, ina_soft_load, from);

		bits = ina_soft_convert(to_format, from_format, bits, 0);
		ina_float_dispatch(to_format, ina_soft_store, to, bits);
		from += ina_float_width(from_format);
		to += ina_float_width(to_format);
	}
}

static u32 digest(const void *from, u32 len)
{
	struct ina_digest sums = {};
	u64 granule[INA_QUADS];

	for (u32 at = 0; at < len; at += INA_GRANULE) {
		memcpy(granule, from + at, INA_GRANULE);
		ina_digest_add(&sums, granule);
	}
	return ina_digest_end(&sums);
}

static u32 copy_digest(void *to, const void *from, u32 len)
{
	return digest(len ? memcpy(to, from, len) : to, len);
}

const struct ina_isa ina_isa_portable = {
	.name = "portable",
	.combine = ina_soft_combine,
	.convert = convert,
	.digest = digest,
	.copy_digest = copy_digest,
};
