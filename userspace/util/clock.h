/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_COMMON_CLOCK_H
#define INA_COMMON_CLOCK_H

#include <stdint.h>
#include <time.h>

/* On the monotonic clock. */
static inline uint64_t now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

#endif /* INA_COMMON_CLOCK_H */
