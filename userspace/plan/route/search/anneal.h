/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One round of the local search. */
#ifndef INA_PLAN_ROUTE_SEARCH_ANNEAL_H
#define INA_PLAN_ROUTE_SEARCH_ANNEAL_H

#include "state.h"

/*
 * Edits search->now for at most @work steps. Returns whether it then meets the
 * targets.
 */
bool anneal(struct search *search, u64 work);

/* Makes only edits that lessen the load and overload nothing. */
void descend(struct search *search, u64 work);

#endif /* INA_PLAN_ROUTE_SEARCH_ANNEAL_H */
