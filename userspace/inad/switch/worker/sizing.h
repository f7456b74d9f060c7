/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How many workers a switch has, and how they divide its limits. */
#ifndef INA_INAD_SWITCH_WORKER_SIZING_H
#define INA_INAD_SWITCH_WORKER_SIZING_H

#include <core/types.h>

/* For interfaces of @mbps in all, 0 if unknown, and @idle of @allowed CPUs. */
u32 sizing_workers(u64 mbps, u32 allowed, u32 idle);
/* The same for this machine. It says what it chose, and why. */
u32 sizing_default_workers(void);

/* A bit for each of @count workers that gets blocks of reducers from @first, below @end. */
u64 sizing_workers_of(u64 token, u32 first, u32 end, u32 count);
/* Worker @number's part of a @quota that @workers share. It is 0 only for 0. */
u32 sizing_quota(u32 quota, u64 workers, u32 number);

#endif /* INA_INAD_SWITCH_WORKER_SIZING_H */
