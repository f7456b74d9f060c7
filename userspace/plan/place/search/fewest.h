/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How few hosts, and how few idle ones, can hold a job. */
#ifndef INA_PLAN_PLACE_SEARCH_FEWEST_H
#define INA_PLAN_PLACE_SEARCH_FEWEST_H

#include "attempt.h"

/**
 * place_sort_gpu_hosts() - list the hosts that have room, those with the most
 *   first
 * @placer: from placer_new()
 * @room: by host: the ranks that it can take
 * @count: gets how many
 *
 * Return: a new array.
 */
u32 *place_sort_gpu_hosts(const struct placer *placer, const u32 *room,
			  u32 *count);

/**
 * place_fewest() - find the best numbers of hosts and of idle hosts, ignoring the
 *   network
 * @attempt: the search in progress
 * @room: by host: the ranks that it can take
 * @gpu_hosts: those to choose from, as place_sort_gpu_hosts() orders them
 * @count: how many
 * @fewest: gets the two numbers
 *
 * Return: whether the job fits.
 */
bool place_fewest(const struct attempt *attempt, const u32 *room,
		  const u32 *gpu_hosts, u32 count, struct place_cost *fewest);

#endif /* INA_PLAN_PLACE_SEARCH_FEWEST_H */
