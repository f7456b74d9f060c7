/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A trial of other capacities by rank 0. One that gains nothing is repeated only
 * after a multiple of the time that it cost.
 */
#ifndef INA_CORE_OWNER_SPREAD_TRIAL_H
#define INA_CORE_OWNER_SPREAD_TRIAL_H

#include "meter.h"

#define INA_TRIAL_GAP_MAX (60000 * INA_MS)
#define INA_TRIAL_GAP_PER_COST 100

/* The capacity for a measured @load: a little less, so that no queue builds. */
u32 ina_search_margin(u32 load);

/* Records the capacities and the @sample that a trial is compared with. */
void ina_search_begin(struct ina_host *host, const struct ina_sample *sample);

/*
 * The wait after a failed trial, in proportion to the time that it cost, divided
 * by @smaller.
 */
u64 ina_search_gap(const struct ina_host *host, u32 smaller);

/* Enters @phase, an enum ina_search_phase, and announces the present capacities. */
void ina_search_enter(struct ina_host *host, u32 phase);

#endif /* INA_CORE_OWNER_SPREAD_TRIAL_H */
