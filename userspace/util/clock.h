/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Clocks. Any thread may read them. */
#ifndef INA_UTIL_CLOCK_H
#define INA_UTIL_CLOCK_H

#include <linux/types.h>
#include <time.h>

#define INA_SECOND 1000000000ULL

/**
 * ina_clock_ns() - read a clock
 * @clock: such as CLOCK_THREAD_CPUTIME_ID
 */
static inline __u64 ina_clock_ns(clockid_t clock)
{
	struct timespec time = {};

	clock_gettime(clock, &time);
	return time.tv_sec * INA_SECOND + time.tv_nsec;
}

/**
 * ina_now_ns() - read the monotonic clock, which all deadlines use
 */
static inline __u64 ina_now_ns(void)
{
	return ina_clock_ns(CLOCK_MONOTONIC);
}

/**
 * ina_now_ms() - ina_now_ns() in milliseconds
 */
static inline __u64 ina_now_ms(void)
{
	return ina_now_ns() / (INA_SECOND / 1000);
}

#endif /* INA_UTIL_CLOCK_H */
