/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which rank goes on which of the chosen hosts. */
#ifndef INA_PLAN_PLACE_SEARCH_ORDER_H
#define INA_PLAN_PLACE_SEARCH_ORDER_H

#include "attempt.h"

/**
 * place_offer_parts() - call place_offer() with good orders of the ranks on given
 *   hosts
 * @attempt: the search in progress
 * @parts: the hosts, and the ranks on each; it sorts them
 * @count: how many
 *
 * Return: whether the network can carry any of the orders.
 */
bool place_offer_parts(struct attempt *attempt, struct part *parts, u32 count);

/* The traffic between hosts that hold @sizes ranks, or for PLACE_INA a bound on it. */
double place_split_traffic(struct attempt *attempt, const u32 *sizes,
			   u32 count);
/* Improves the best placement by swapping pairs of ranks, for halving-doubling. */
void place_swap_ranks(struct attempt *attempt);

#endif /* INA_PLAN_PLACE_SEARCH_ORDER_H */
