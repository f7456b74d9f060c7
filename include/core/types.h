/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The protocol core, written once for the module, XDP and userspace. It does no
 * I/O, allocates nothing, never sleeps and takes no lock: a driver passes in state,
 * a packet and the time, and serializes the calls on one flow or slot.
 *
 * This folder has what all parts share:
 *
 *	types.h		integer types, and safe reads of untrusted state
 *	packet.h	a packet's length and checksum
 *	payload.h	the loops that checksum and add payloads
 *	ranks.h		sets of ranks
 *	layout.h	the order in which floats are added
 *	tunables.h	the table of tunables
 *
 * transfer/ moves a flow's fragments, owner/ and handshake/ start and end a flow,
 * switch/ is the switch endpoint, and members/ finds dead ranks. What XDP runs, or
 * what runs for each packet, is inline in these headers. The rest is in core/.
 *
 * May use: core/floats.
 */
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
/* Hides @x from the optimizer, so that the verifier sees the check that bounds it. */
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
 * A2TP, DSA and SwitchML) are compiled in. The module, XDP and inad leave
 * them out.
 */
#if defined(__KERNEL__) || defined(__bpf__) || defined(INA_NO_BASELINES)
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

/**
 * ina_min() - the smaller of two numbers, compared as unsigned
 * @a: one number
 * @b: the other
 */
INA_INLINE u64 ina_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

/**
 * ina_max() - the larger of two numbers, compared as unsigned
 * @a: one number
 * @b: the other
 */
INA_INLINE u64 ina_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

/*
 * @index modulo @length, which is a power of two, in a form that the verifier
 * accepts.
 */
INA_INLINE u64 ina_index(u64 index, u64 length)
{
	ina_opaque(index);
	return index & (length - 1);
}

/*
 * An application can map a flow's memory and change any value at any moment. So a
 * value that bounds an access, a loop or a division is copied first, and
 * ina_read_once() keeps the compiler from reading it from the flow again. In XDP
 * the verifier enforces the same.
 */
#ifdef __bpf__
#define ina_read_once(x) ((void)(x))
#define ina_divisor(n) (n)
#else
#define ina_read_once(x) __asm__("" : "+r"(x))
/* @n, or 1 if that is 0, which happens only in a flow that was overwritten. */
#define ina_divisor(n)                  \
	({                              \
		__typeof__((n) + 0U) n_ = (n); \
		ina_read_once(n_);      \
		n_ ?: 1;                \
	})
#endif

/**
 * ina_at_most() - bound an untrusted value
 * @value: read from a flow, and only once
 * @most: the limit
 *
 * Return: the smaller of the two.
 */
INA_INLINE u32 ina_at_most(u32 value, u32 most)
{
	ina_read_once(value);
	return value < most ? value : most;
}

/* &ARRAY[INDEX], wrapped into the array, whose length is a power of two. */
#define ina_wrap(array, index) \
	(&(array)[ina_index(index, sizeof(array) / sizeof(*(array)))])

/**
 * ina_before() - compare sequence numbers, which wrap
 * @a: one number
 * @b: another, less than 2^31 away
 *
 * Return: true if @a is the earlier.
 */
INA_INLINE bool ina_before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

#endif /* INA_CORE_TYPES_H */
