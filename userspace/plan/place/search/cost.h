/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The cost of a placement, and keeping the cheapest one. */
#ifndef INA_PLAN_PLACE_SEARCH_COST_H
#define INA_PLAN_PLACE_SEARCH_COST_H

#include "attempt.h"

/**
 * place_measure() - compute the cost of a placement, and its load on each domain
 * @placer: from placer_new()
 * @job: the job
 * @gpu_hosts: the host of each rank
 * @cost: gets the cost
 *
 * Return: whether the network can carry the job.
 */
bool place_measure(struct placer *placer, const struct place_job *job,
		   const u32 *gpu_hosts, struct place_cost *cost);

bool place_overloaded(const struct domain *domain, const struct place_job *job);
/* Compares only the numbers of hosts and of idle hosts. Negative if @a is better. */
int place_compare_hosts(enum place_order order, const struct place_cost *a,
			const struct place_cost *b);

/**
 * place_offer() - keep a placement in the attempt if it is the best so far
 * @attempt: the search in progress
 * @gpu_hosts: the host of each rank
 *
 * Return: whether the network can carry it.
 */
bool place_offer(struct attempt *attempt, const u32 *gpu_hosts);

#endif /* INA_PLAN_PLACE_SEARCH_COST_H */
