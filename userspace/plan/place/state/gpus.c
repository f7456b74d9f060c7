// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Counting a host's GPUs by type. */
#include "gpus.h"

static bool is_listed(const char *type, const char *wanted)
{
	while (wanted) {
		size_t length = strcspn(wanted, "|");

		if (strlen(type) == length &&
		    !strncasecmp(type, wanted, length))
			return true;
		wanted = wanted[length] ? wanted + length + 1 : NULL;
	}
	return false;
}

void place_match_types(const struct placer *placer, const char *list,
		       bool *wanted)
{
	bool whole = false;

	for (u32 i = 0; i < placer->type_count; i++)
		whole |= !placer->types[i].slice;
	for (u32 i = 0; i < placer->type_count; i++)
		wanted[i] = list ? is_listed(placer->types[i].name, list) :
				   !whole || !placer->types[i].slice;
}

u32 gpu_host_free_of_type(const struct gpu_host *gpu_host, u32 type)
{
	u32 count = 0;

	if (gpu_host->type != PLACE_MIXED)
		return gpu_host->type == type ? gpu_host->free : 0;
	for (u32 i = 0; i < gpu_host->gpus; i++)
		count += gpu_host->devices[i].type == type &&
			 gpu_host->devices[i].milli == CLUSTER_MILLI;
	return count;
}

u32 gpu_host_count_wanted(const struct placer *placer,
			  const struct gpu_host *gpu_host, u32 milli)
{
	u32 count = 0;

	if (gpu_host->type != PLACE_MIXED && milli == CLUSTER_MILLI)
		return placer->wanted[gpu_host->type] ? gpu_host->free : 0;
	for (u32 i = 0; i < gpu_host->gpus; i++)
		count += placer->wanted[gpu_host->devices[i].type] &&
			 gpu_host->devices[i].milli >= milli;
	return count;
}

u32 gpu_host_tightest_type(const struct placer *placer,
			   const struct gpu_host *gpu_host, u32 gpus)
{
	u32 best = PLACE_MIXED, least = CLUSTER_NONE;

	if (gpu_host->type != PLACE_MIXED)
		return placer->wanted[gpu_host->type] &&
				       gpu_host->free >= gpus ?
			       gpu_host->type :
			       PLACE_MIXED;
	for (u32 i = 0; i < gpu_host->gpus; i++) {
		u32 type = gpu_host->devices[i].type, count;

		if (!placer->wanted[type] ||
		    (i && type == gpu_host->devices[i - 1].type))
			continue;
		count = gpu_host_free_of_type(gpu_host, type);
		if (count >= gpus && count < least) {
			least = count;
			best = type;
		}
	}
	return best;
}
