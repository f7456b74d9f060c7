// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The single GPUs of a host: which a job may take, and which it gets. */
#include <plan/cluster/pools.h>

#include "internal.h"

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

u32 site_free_of_type(const struct site *site, u32 type)
{
	u32 count = 0;

	if (site->type != PLACE_MIXED)
		return site->type == type ? site->free : 0;
	for (u32 i = 0; i < site->gpus; i++)
		count += site->devices[i].type == type &&
			 site->devices[i].milli == CLUSTER_MILLI;
	return count;
}

u32 site_count_wanted(const struct placer *placer, const struct site *site,
		      u32 milli)
{
	u32 count = 0;

	if (site->type != PLACE_MIXED && milli == CLUSTER_MILLI)
		return placer->wanted[site->type] ? site->free : 0;
	for (u32 i = 0; i < site->gpus; i++)
		count += placer->wanted[site->devices[i].type] &&
			 site->devices[i].milli >= milli;
	return count;
}

u32 site_tightest_type(const struct placer *placer, const struct site *site,
		       u32 gpus)
{
	u32 best = PLACE_MIXED, least = CLUSTER_NONE;

	if (site->type != PLACE_MIXED)
		return placer->wanted[site->type] && site->free >= gpus ?
			       site->type :
			       PLACE_MIXED;
	for (u32 i = 0; i < site->gpus; i++) {
		u32 type = site->devices[i].type, count;

		if (!placer->wanted[type] ||
		    (i && type == site->devices[i - 1].type))
			continue;
		count = site_free_of_type(site, type);
		if (count >= gpus && count < least) {
			least = count;
			best = type;
		}
	}
	return best;
}

static const struct site *site_of(const struct placer *placer,
				  const struct place_part *part)
{
	return &placer->sites[placer->site_of_host[part->host]];
}

/* A type of which every part's host has enough, or PLACE_MIXED. */
static u32 common_type(const struct placer *placer,
		       const struct placement *placement)
{
	const struct site *first = site_of(placer, placement->parts);
	u32 hosts = placement->cost.hosts;

	for (u32 i = 0; hosts > 1 && i < first->gpus; i++) {
		u32 type = first->devices[i].type, served = 0;

		if (!placer->wanted[type] ||
		    (i && type == first->devices[i - 1].type))
			continue;
		while (served < hosts &&
		       site_free_of_type(site_of(placer,
						 &placement->parts[served]),
					 type) >= placement->parts[served].gpus)
			served++;
		if (served == hosts)
			return type;
	}
	return PLACE_MIXED;
}

void place_assign_gpus(const struct attempt *attempt,
		       struct placement *placement)
{
	const struct placer *placer = attempt->placer;
	u32 common = common_type(placer, placement), first = PLACE_MIXED;
	struct place_gpu *next;

	next = placement->gpus = must_alloc(attempt->job->gpus, sizeof(*next));
	for (u32 p = 0; p < placement->cost.hosts; p++) {
		struct place_part *part = &placement->parts[p];
		const struct site *site = site_of(placer, part);
		u32 type = common != PLACE_MIXED ?
				   common :
				   site_tightest_type(placer, site, part->gpus);

		part->taken = next;
		for (u32 i = 0; next < part->taken + part->gpus; i++) {
			const struct device *gpu = &site->devices[i];
			bool open = gpu->milli == CLUSTER_MILLI &&
				    placer->wanted[gpu->type] &&
				    (type == PLACE_MIXED || type == gpu->type);

			if (attempt->job->milli ? i != attempt->device : !open)
				continue;
			*next++ =
				(struct place_gpu){ i, gpu->pool, gpu->milli };
			first = first == PLACE_MIXED ? gpu->type : first;
			placement->mixed_types |= gpu->type != first;
		}
	}
}
