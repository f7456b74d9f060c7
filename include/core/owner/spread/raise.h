/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * While some columns go direct, rank 0 raises the endpoints' capacities by steps
 * that grow, until an endpoint is overloaded or the job's rate falls.
 */
#ifndef INA_CORE_OWNER_SPREAD_RAISE_H
#define INA_CORE_OWNER_SPREAD_RAISE_H

#include "trial.h"

/*
 * Raises the capacities that are due. If that would merge no further column, it
 * only enlarges the next step.
 */
void ina_search_raise(struct ina_host *host, const struct ina_sample *sample);

/* Judges a raise by @sample: keeps it and raises again, or undoes it. */
void ina_search_take_raised(struct ina_host *host,
			    const struct ina_sample *sample);

/*
 * Schedules the next raise after a failed one. Called one sample later, when its
 * whole cost is known.
 */
void ina_search_back_off(struct ina_host *host);

#endif /* INA_CORE_OWNER_SPREAD_RAISE_H */
