/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Choosing hosts for given numbers of ranks. */
#ifndef INA_PLAN_PLACE_SEARCH_CHOOSE_H
#define INA_PLAN_PLACE_SEARCH_CHOOSE_H

#include "attempt.h"

/* Picks a host among @gpu_hosts for each of the descending @sizes. */
void place_choose_gpu_hosts(const struct attempt *attempt, const u32 *room,
			    const u32 *gpu_hosts, u32 gpu_host_count,
			    const u32 *sizes, u32 count, struct part *parts);

#endif /* INA_PLAN_PLACE_SEARCH_CHOOSE_H */
