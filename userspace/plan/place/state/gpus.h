/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counting the GPUs of a host that a job may take. */
#ifndef INA_PLAN_PLACE_STATE_GPUS_H
#define INA_PLAN_PLACE_STATE_GPUS_H

#include "state.h"

/**
 * place_match_types() - find the GPU types that a job may take
 * @placer: from placer_new()
 * @list: such as "a100", with bars between several; NULL means all but slices
 * @wanted: gets a flag for each of the placer's types
 */
void place_match_types(const struct placer *placer, const char *list,
		       bool *wanted);

/**
 * gpu_host_free_of_type() - count a host's free GPUs of one type
 * @gpu_host: one of the placer's hosts
 * @type: an index into placer->types
 *
 * Return: the count.
 */
u32 gpu_host_free_of_type(const struct gpu_host *gpu_host, u32 type);

/**
 * gpu_host_count_wanted() - count a host's GPUs of the types in placer->wanted
 * @placer: from placer_new()
 * @gpu_host: one of the placer's hosts
 * @milli: the thousandths of each that must be free
 *
 * Return: the count.
 */
u32 gpu_host_count_wanted(const struct placer *placer,
			  const struct gpu_host *gpu_host, u32 milli);

/**
 * gpu_host_tightest_type() - choose the wanted type that a host has just enough of
 * @placer: from placer_new()
 * @gpu_host: one of the placer's hosts
 * @gpus: how many must be free
 *
 * Return: the type with the fewest free GPUs that has @gpus, or PLACE_MIXED.
 */
u32 gpu_host_tightest_type(const struct placer *placer,
			   const struct gpu_host *gpu_host, u32 gpus);

#endif /* INA_PLAN_PLACE_STATE_GPUS_H */
