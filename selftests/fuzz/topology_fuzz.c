// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A host's topology, in hwloc's, NCCL's or RCCL's XML. */
#include <plan/path/meter.h>

#include "files.h"

static void check_host(const struct path_host *host)
{
	struct path_model *model = path_model_open(host);
	u32 users[PATH_EACH_MAX] = {};

	MUST(host->count[PATH_GPU] && host->count[PATH_NUMA]);
	for (u32 i = 0; i < host->part_count; i++) {
		const struct path_part *part = &host->parts[i];

		MUST(part->kind == PATH_NUMA ? part->parent == PATH_NONE :
					       part->parent < i);
		MUST(part->kind == PATH_NUMA || part->gbps > 0);
		MUST(host->parts[part->root].kind == PATH_NUMA);
	}
	for (u32 i = 0; i < host->count[PATH_GPU]; i++) {
		u16 gpu = host->of[PATH_GPU][i];
		u16 nic = path_nearest_nic(host, gpu, users);

		MUST(host->parts[gpu].number >= 0);
		MUST(nic == PATH_NONE || host->parts[nic].kind == PATH_NIC);
	}
	model->meter.close(&model->meter);
}

bool fuzz(struct input *input)
{
	char error[PLAN_ERROR_BYTES] = "";
	struct path_host *host;

	files_mount(input);
	host = path_host_read("0", error);
	files_unmount();
	if (host)
		check_host(host);
	else
		MUST_EXPLAIN(error);
	path_host_free(host);
	return true;
}
