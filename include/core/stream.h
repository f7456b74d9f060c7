/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Non-temporal copies, for results that are too large to stay in the cache. A plain
 * store would first read its line from memory, and evict the packets.
 */
#ifndef INA_CORE_STREAM_H
#define INA_CORE_STREAM_H

#include <core/types.h>

#if defined(__x86_64__) && !defined(__KERNEL__) && !defined(__CHECKER__)
#include <emmintrin.h>

#define INA_LINE_BYTES 64

/**
 * ina_stream_copy() - copy, bypassing the cache where the CPU can
 * @to: the destination
 * @from: the source, which must not overlap it
 * @bytes: the length
 *
 * Other CPUs are sure to see the copy only after ina_stream_fence().
 */
INA_INLINE void ina_stream_copy(void *to, const void *from, size_t bytes)
{
	size_t at = ina_min(-(size_t)to % INA_LINE_BYTES, bytes);

	/*
	 * Fragments follow each other, and plain stores write the cache line where
	 * two meet. Prefetch the one after the next fragment.
	 */
	__builtin_prefetch(to + 2 * bytes, 1);
	memcpy(to, from, at);
	for (; at + INA_LINE_BYTES <= bytes; at += INA_LINE_BYTES)
		ina_unrolled for (size_t i = 0; i < INA_LINE_BYTES; i += 16)
			_mm_stream_si128(to + at + i,
					 _mm_loadu_si128(from + at + i));
	memcpy(to + at, from + at, bytes - at);
}

/**
 * ina_stream_fence() - order earlier ina_stream_copy() calls before later stores
 */
INA_INLINE void ina_stream_fence(void)
{
	_mm_sfence();
}
#else
INA_INLINE void ina_stream_copy(void *to, const void *from, size_t bytes)
{
	memcpy(to, from, bytes);
}

INA_INLINE void ina_stream_fence(void)
{
}
#endif

#endif /* INA_CORE_STREAM_H */
