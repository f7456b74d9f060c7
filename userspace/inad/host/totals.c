// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <util/must.h>

#include "flow.h"
#include "totals.h"

/* The sums of ended flows, by job. The job whose flow ended last comes last. */
static struct total kept[TOTALS_KEPT + 1];
static u32 kept_count;

static bool is_of(const struct total *total, const struct flow *flow)
{
	return total->job == flow->job && total->uid == flow->uid;
}

/* @list must have room for one more. Returns the job's entry. */
static struct total *add(struct total *list, u32 *count,
			 const struct flow *flow)
{
	struct total *total = list;

	while (total < list + *count && !is_of(total, flow))
		total++;
	if (total == list + *count)
		list[(*count)++] =
			(struct total){ .job = flow->job, .uid = flow->uid };
#define ADD(name, text) total->counters.name += flow->info.counters.name;
	INA_COUNTERS(ADD)
	return total;
}

static void drop(struct total *total)
{
	kept_count--;
	memmove(total, total + 1, (kept + kept_count - total) * sizeof(*total));
}

static bool is_running(const struct total *total)
{
	const struct flow *flow;

	LIST_FOREACH(flow, &flows, link)
		if (is_of(total, flow))
			return true;
	return false;
}

void totals_keep(const struct flow *flow)
{
	struct total *total = add(kept, &kept_count, flow), latest = *total;
	u32 oldest = 0;

	drop(total);
	kept[kept_count++] = latest;
	if (kept_count <= TOTALS_KEPT)
		return;
	/* Evict a job that has ended, so that a running job's counters never fall. */
	while (oldest < TOTALS_KEPT && is_running(&kept[oldest]))
		oldest++;
	drop(&kept[oldest]);
}

struct total *totals_list(u32 *count)
{
	u32 room = kept_count + 1;
	const struct flow *flow;
	struct total *list;

	LIST_FOREACH(flow, &flows, link)
		room++;
	list = must_alloc(1, room * sizeof(*list));
	for (*count = 0; *count < kept_count; ++*count)
		list[*count] = kept[*count];
	LIST_FOREACH(flow, &flows, link)
		add(list, count, flow);
	return list;
}
