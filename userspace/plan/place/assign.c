// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Gives each part of a placement its GPUs, all of one type if that is possible. */
#include "assign.h"
#include "state/gpus.h"

static const struct gpu_host *gpu_host_of_part(const struct placer *placer,
					       const struct place_part *part)
{
	return &placer->gpu_hosts[placer->gpu_host_of[part->host]];
}

/* A type of which every part's host has enough, or PLACE_MIXED. */
static u32 common_type(const struct placer *placer,
		       const struct placement *placement)
{
	const struct gpu_host *first =
		gpu_host_of_part(placer, placement->parts);
	u32 hosts = placement->cost.hosts;

	for (u32 i = 0; hosts > 1 && i < first->gpus; i++) {
		u32 type = first->devices[i].type, served = 0;

		if (!placer->wanted[type] ||
		    (i && type == first->devices[i - 1].type))
			continue;
		while (served < hosts &&
		       gpu_host_free_of_type(
			       gpu_host_of_part(placer,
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
		const struct gpu_host *gpu_host =
			gpu_host_of_part(placer, part);
		u32 type = common != PLACE_MIXED ?
				   common :
				   gpu_host_tightest_type(placer, gpu_host,
							  part->gpus);

		part->taken = next;
		for (u32 i = 0; next < part->taken + part->gpus; i++) {
			const struct device *gpu = &gpu_host->devices[i];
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
