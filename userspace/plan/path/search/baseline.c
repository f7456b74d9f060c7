// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rings that a host gets without a search. */
#include <strings.h>

#include "baseline.h"

static u16 nearest_nic(const struct path_problem *problem, u32 end, u16 gpu)
{
	u32 users[PATH_EACH_MAX] = {};

	return problem->nics[end] == PATH_NONE ?
		       path_nearest_nic(problem->host, gpu, users) :
		       problem->nics[end];
}

/*
 * Takes from *@left the GPU nearest to @near, or with PATH_NONE that of lowest
 * bus id.
 */
static u16 take_gpu(const struct path_host *host, u64 *left, u16 near)
{
	const u16 *gpus = host->of[PATH_GPU];
	u32 best = __builtin_ctzll(*left);

	for (u32 i = best + 1; i < host->count[PATH_GPU]; i++) {
		bool better =
			near == PATH_NONE ?
				strcasecmp(host->parts[gpus[i]].bus,
					   host->parts[gpus[best]].bus) < 0 :
				path_distance(host, near, gpus[i]) <
					path_distance(host, near, gpus[best]);

		if (better && (*left >> i & 1))
			best = i;
	}
	*left &= ~(1ULL << best);
	return gpus[best];
}

/* Like NCCL: peer to peer under a PCIe switch, and else through the sender's memory. */
static void add_hop(const struct path_host *host, enum path_baseline which,
		    struct path_ring *ring, u16 from, u16 to)
{
	u16 ancestor = path_common_ancestor(host, from, to);
	bool bounce = which == PATH_LIKE_NCCL &&
		      (ancestor == PATH_NONE || !host->parts[ancestor].depth);

	ring->hops[ring->count++] =
		(struct path_hop){ from, to, bounce ? PATH_BOUNCE : PATH_WRITE,
				   bounce ? host->parts[from].root : 0 };
}

void path_baseline(const struct path_problem *problem, enum path_baseline which,
		   struct path_ring *ring)
{
	const struct path_host *host = problem->host;
	u64 left = problem->gpus;
	u16 first = take_gpu(host, &left, PATH_NONE), last = first;

	ring->count = 0;
	if (problem->open)
		add_hop(host, which, ring, nearest_nic(problem, 0, first),
			first);
	while (left) {
		u16 next = take_gpu(host, &left,
				    which == PATH_LIKE_NCCL ? last : PATH_NONE);

		add_hop(host, which, ring, last, next);
		last = next;
	}
	add_hop(host, which, ring, last,
		problem->open ? nearest_nic(problem, 1, last) : first);
}
