// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "messages.h"
#include "probes.h"

void ina_membership_forget_lost(struct ina_membership *ms)
{
	struct ina_ranks lost = ms->members.all;

	if (!ina_members_ended(&ms->members))
		ina_ranks_drop(&lost, &ms->members.view);
	if (ms->owner && ms->owner->ops->forget && !ina_ranks_empty(&lost))
		ms->owner->ops->forget(ms->owner, &lost);
}

static void watch_ports(struct ina_membership *ms, bool on)
{
	if (ms->owner && ms->owner->ops->watch_ports)
		ms->owner->ops->watch_ports(ms->owner, on,
					    &ms->liveness.closed);
}

/* On a slow link a message takes longer than a tick, so fragments count too. */
static bool is_stalled(struct ina_membership *ms)
{
	u64 before = ms->progress_seen;
	struct ina_info info;

	ms->owner->ops->info(ms->owner, &info);
	ms->progress_seen = ms->progress + info.counters.fragments;
	return ms->progress_seen == before;
}

static void probe(struct ina_membership *ms)
{
	watch_ports(ms, true);
	ina_liveness_tick(&ms->liveness, &ms->members);
	ina_membership_flush(ms);
}

bool ina_membership_tick(struct ina_membership *ms)
{
	struct ina_fault fault;

	if (!ms->owner)
		return false;
	if (ms->members.state == INA_MEMBERS_SHRINKING) {
		probe(ms);
		ina_membership_forget_lost(ms);
		return true;
	}
	if (!ms->busy || !is_stalled(ms)) {
		if (ms->liveness.ticks)
			watch_ports(ms, false);
		/*
		 * Keep the silence of ranks once the job has failed: it counts
		 * toward the shrink's time-out.
		 */
		if (ms->busy)
			ina_liveness_progress(&ms->liveness);
		return ms->busy;
	}
	probe(ms);
	if (ina_liveness_fault(&ms->liveness, &ms->members, &fault))
		ms->owner->ops->relay(ms->owner, &fault);
	return true;
}
