/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that the core needs from the place where it runs. */
#ifndef INA_CORE_TYPES_H
#define INA_CORE_TYPES_H

#ifdef __KERNEL__
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>
#else
#include <linux/errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;
#endif

#ifdef __bpf__
/* The verifier must see the very comparison that bounds an index. */
#define ina_opaque(x) asm volatile("" : "+r"(x))
#define INA_INLINE static inline __attribute__((__always_inline__))
#else
#define ina_opaque(x) ((void)(x))
#define INA_INLINE static inline
#ifndef __KERNEL__
#include <stdio.h>
#include <string.h>
#endif
#endif

/* With a sanitizer's checks, unrolled payload loops take long to compile. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ina_unrolled
#else
#define ina_unrolled _Pragma("GCC unroll 8")
#endif

/*
 * Whether the published algorithms that the simulator compares ina with (ATP,
 * A2TP, DSA and SwitchML) are compiled in. The module and XDP leave them out.
 */
#if defined(__KERNEL__) || defined(__bpf__)
#define INA_WITH_BASELINES false
#else
#define INA_WITH_BASELINES true
#endif

#include <linux/ina.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
	       "headers and words are used in place, as little-endian");

#define INA_US 1000ULL
#define INA_MS 1000000ULL
#define INA_NEVER (~0ULL)

INA_INLINE u64 ina_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

INA_INLINE u64 ina_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

INA_INLINE u64 ina_index(u64 index, u64 length)
{
	ina_opaque(index);
	return index & (length - 1);
}

/*
 * Whoever can write a flow may change any value in it at any moment. So one that
 * is to bound an access, a loop or a division is first copied, and this keeps
 * the compiler from reading it again. The verifier does all that for XDP.
 */
#ifdef __bpf__
#define ina_read_once(x) ((void)(x))
#define ina_divisor(n) (n)
#else
#define ina_read_once(x) __asm__("" : "+r"(x))
/* For a divisor that is 0 only in a flow that was overwritten. */
#define ina_divisor(n)                  \
	({                              \
		__typeof__((n) + 0U) n_ = (n); \
		ina_read_once(n_);      \
		n_ ?: 1;                \
	})
#endif

/* ina_min() for a @value from a flow. */
INA_INLINE u32 ina_at_most(u32 value, u32 most)
{
	ina_read_once(value);
	return value < most ? value : most;
}

/* &ARRAY[INDEX], wrapped into the array, whose length is a power of two. */
#define ina_wrap(array, index) \
	(&(array)[ina_index(index, sizeof(array) / sizeof(*(array)))])

/* Sequence numbers wrap. */
INA_INLINE bool ina_before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

#endif /* INA_CORE_TYPES_H */
