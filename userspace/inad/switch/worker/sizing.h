/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How many workers a switch has, and how they divide its limits. */
#ifndef INA_INAD_SWITCH_WORKER_SIZING_H
#define INA_INAD_SWITCH_WORKER_SIZING_H

#include <core/types.h>

/*
 * The number of workers for links of @mbps in all (0: unknown), with @idle of
 * @allowed CPUs idle.
 */
u32 sizing_workers(u64 mbps, u32 allowed, u32 idle);
/* As sizing_workers(), for this machine. Logs the choice and its reason. */
u32 sizing_default_workers(void);

/*
 * A bit for each of @count workers that gets blocks of the reducers from @first up
 * to, but not including, @end.
 */
u64 sizing_workers_of(u64 token, u32 first, u32 end, u32 count);
/*
 * Worker @number's part of a @quota that the set @workers share. It is 0, which
 * means no limit, only if @quota is.
 */
u32 sizing_quota(u32 quota, u64 workers, u32 number);

#endif /* INA_INAD_SWITCH_WORKER_SIZING_H */
