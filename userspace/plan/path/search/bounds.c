// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "bounds.h"

/* Raises *@most to the rate of @hop alone. */
static int try_single(struct path_bounds *bounds, const struct path_hop *hop,
		      double *most)
{
	struct path_ring ring = { { *hop }, .count = 1 };
	u32 at = 0;

	while (at < bounds->count &&
	       memcmp(&bounds->singles[at].hop, hop, sizeof(*hop)))
		at++;
	if (at == bounds->count) {
		int err = bounds->measure(bounds->context, &ring);

		if (err)
			return err;
		*plan_append(bounds->singles, bounds->count) =
			(struct path_single){ *hop, ring.gbps };
	}
	*most = fmax(*most, bounds->singles[at].gbps);
	return 0;
}

int path_bound_by_groups(struct path_bounds *bounds, double enough,
			 double *gbps)
{
	struct path_moves *moves = bounds->moves;
	int err = 0;

	for (u32 i = 2 * moves->problem->host->part_count;
	     !err && i-- && *gbps > enough;) {
		double most = 0;

		path_moves_across(moves, i / 2, i % 2);
		for (u32 m = 0; !err && m < moves->count && most < *gbps; m++)
			err = try_single(bounds, &moves->hops[m], &most);
		if (!err && moves->count)
			*gbps = fmin(*gbps, most);
	}
	return err;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int bound_the_rest(struct path_bounds *bounds, struct path_ring *ring,
			  u32 length, double *gbps)
{
	struct path_hop *hops;
	double best = 0;
	u32 count, end;
	int err = 0;

	if (ring->count == length)
		return 0;
	path_moves_after(bounds->moves, ring);
	count = bounds->moves->count;
	hops = memcpy(must_alloc(count, sizeof(*hops)), bounds->moves->hops,
		      count * sizeof(*hops));
	for (u32 i = 0; !err && i < count && best < *gbps; i = end) {
		double most = 0;

		/* The kinds of hop to one device are listed together. */
		for (end = i; end < count && hops[end].to == hops[i].to; end++)
			if (!err && most < *gbps)
				err = try_single(bounds, &hops[end], &most);
		most = fmin(most, *gbps);
		ring->hops[ring->count++] = hops[i];
		if (!err && most > best)
			err = bound_the_rest(bounds, ring, length, &most);
		ring->count--;
		best = fmax(best, most);
	}
	free(hops);
	if (!err)
		*gbps = best;
	return err;
}

int path_bound_by_orders(struct path_bounds *bounds, struct path_ring *ring,
			 u32 length, double *gbps)
{
	double last = 0;
	int err = try_single(bounds, &ring->hops[ring->count - 1], &last);

	if (err)
		return err;
	*gbps = fmin(*gbps, last);
	return bound_the_rest(bounds, ring, length, gbps);
}
