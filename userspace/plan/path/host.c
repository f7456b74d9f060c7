// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include <plan/cluster/hostlist.h>

#include "host.h"

const char *const path_kind_names[] = { "numa", "gpu", "nic", "bridge" };

void path_host_free(struct path_host *host)
{
	for (u32 i = 0; host && i < host->part_count; i++)
		free(host->parts[i].cpus);
	if (host)
		free(host->parts);
	free(host);
}

const char *path_part_name(const struct path_host *host, u16 part,
			   char name[PATH_NAME_BYTES])
{
	snprintf(name, PATH_NAME_BYTES, "%s%d",
		 path_kind_names[host->parts[part].kind],
		 host->parts[part].number);
	return name;
}

u16 path_common_ancestor(const struct path_host *host, u16 a, u16 b)
{
	if (host->parts[a].root != host->parts[b].root)
		return PATH_NONE;
	while (a != b) {
		if (a > b)
			a = host->parts[a].parent;
		else
			b = host->parts[b].parent;
	}
	return a;
}

u32 path_distance(const struct path_host *host, u16 a, u16 b)
{
	u32 down = host->parts[a].depth + host->parts[b].depth;
	u16 ancestor = path_common_ancestor(host, a, b);

	return ancestor == PATH_NONE ? 2 * PATH_XML_DEPTH_MAX + down :
				       down - 2 * host->parts[ancestor].depth;
}

u16 path_nearest_nic(const struct path_host *host, u16 gpu,
		     u32 users[PATH_EACH_MAX])
{
	const u16 *nics = host->of[PATH_NIC];
	u32 best = 0;

	if (!host->count[PATH_NIC])
		return PATH_NONE;
	for (u32 i = 1; i < host->count[PATH_NIC]; i++) {
		double gain = host->parts[nics[i]].gbps -
			      host->parts[nics[best]].gbps;

		if (!gain)
			gain = (double)path_distance(host, gpu, nics[best]) -
			       path_distance(host, gpu, nics[i]);
		if (gain > 0 || (!gain && users[i] < users[best]))
			best = i;
	}
	users[best]++;
	return nics[best];
}

int path_choose_gpus(const struct path_host *host, const char *list, u64 *gpus,
		     char error[PLAN_ERROR_BYTES])
{
	char *ranges = must_format("[%s]", list ?: "0");
	u32 count = host->count[PATH_GPU];
	struct hostlist numbers;
	int err = 0;

	*gpus = list ? 0 : ~0ULL >> (64 - count);
	if (strpbrk(ranges + 1, "[ ") ||
	    hostlist_expand(ranges, &numbers, error)) {
		free(ranges);
		return plan_explain(
			error, -EINVAL,
			"'%.64s' is not a list of GPUs such as 0-3,6", list);
	}
	for (u32 i = 0, at; list && !err && i < numbers.count; i++) {
		for (at = 0; at < count; at++)
			if (host->parts[host->of[PATH_GPU][at]].number ==
			    strtoll(numbers.names[i], NULL, 10))
				break;
		if (at == count)
			err = plan_explain(error, -EINVAL,
					   "the host has no GPU %s",
					   numbers.names[i]);
		else
			*gpus |= 1ULL << at;
	}
	hostlist_free(&numbers);
	free(ranges);
	return err;
}
