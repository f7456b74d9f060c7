// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The steps of the core's agreement, as calls that wait. The waits need no
 * deadline: the monitor's ticks give up the ranks that are waited for.
 */
#include <errno.h>

#include "agreement.h"
#include "messages.h"
#include "lib/transport/relayed.h"
#include "util/text.h"

static int explain_exclusion(const struct ina_members *members, char *error)
{
	struct ina_ranks voters = members->all, unreached;
	char names[INA_ERROR_BYTES] = "";

	if (ina_ranks_has(&members->left, members->rank))
		return ina_explain(
			error, -ECONNABORTED,
			"ina_destroy() came before the end of ina_shrink()");
	if (members->outvoted)
		return ina_explain(
			error, -ENOTCONN,
			"the other ranks have given up rank %u, and have gone on without it",
			members->rank);
	ina_ranks_drop(&voters, &members->dead);
	unreached = voters;
	ina_ranks_drop(&unreached, &members->view);
	ina_append_ranks(&unreached, names);
	return ina_explain(
		error, -ENOTCONN,
		"no quorum for a new job: only %u of the %u ranks that may be running are together. Cut off, or too late: %s",
		ina_ranks_count(&voters) - ina_ranks_count(&unreached),
		ina_ranks_count(&voters), names);
}

static void describe_successor(struct ina_membership *ms,
			       struct ina_successor *next)
{
	struct ina_ranks lower;

	ms->building = ms->members.view;
	ina_ranks_fill(&lower, ms->members.rank);
	ina_ranks_keep(&lower, &ms->building);
	next->rank = ina_ranks_count(&lower);
	next->size = ina_ranks_count(&ms->building);
	next->root = ms->contact[ina_ranks_first(&ms->building)].addr;
}

int ina_membership_agree(struct ina_membership *ms, struct ina_successor *next,
			 char error[INA_ERROR_BYTES])
{
	struct ina_members *members = &ms->members;
	int result = 0;

	pthread_mutex_lock(&ina_monitor_lock);
	ina_members_shrink(members);
	ina_membership_flush(ms);
	ina_monitor_wake(ms->monitor);
	while (!ina_members_ended(members) && !ina_members_passed(members))
		pthread_cond_wait(&ms->changed, &ina_monitor_lock);
	if (members->state == INA_MEMBERS_EXCLUDED) {
		result = explain_exclusion(members, error);
	} else if (members->state == INA_MEMBERS_SHRINKING) {
		describe_successor(ms, next);
		result = 1;
	}
	pthread_mutex_unlock(&ina_monitor_lock);
	return result;
}

void ina_membership_build(struct ina_membership *ms,
			  struct ina_openings *openings)
{
	pthread_mutex_lock(&ina_monitor_lock);
	ms->openings = openings;
	pthread_mutex_unlock(&ina_monitor_lock);
}

static bool still_building(const struct ina_membership *ms)
{
	return ms->members.state == INA_MEMBERS_SHRINKING &&
	       ina_ranks_equal(&ms->building, &ms->members.view);
}

static void enter(struct ina_membership *ms, u16 step, const void *mine,
		  size_t bytes)
{
	ms->previous_data = ms->data;
	ms->data.step = step;
	ms->data.bytes = bytes;
	memcpy(ms->data.body, mine, bytes);
	ina_members_enter(&ms->members, step);
	ina_membership_flush(ms);
}

int ina_membership_gather(void *membership, const void *mine, void *all,
			  size_t bytes)
{
	struct ina_membership *ms = membership;
	struct ina_successor next;
	int err;

	if (bytes > INA_STEP_DATA_BYTES)
		return -EMSGSIZE;
	pthread_mutex_lock(&ina_monitor_lock);
	if (still_building(ms)) {
		describe_successor(ms, &next);
		memcpy(all + next.rank * bytes, mine, bytes);
		ms->gathered = all;
		enter(ms, ms->members.step + 1, mine, bytes);
	}
	while (still_building(ms) && !ina_members_passed(&ms->members))
		pthread_cond_wait(&ms->changed, &ina_monitor_lock);
	ms->gathered = NULL;
	err = still_building(ms) ? 0 : -ECANCELED;
	pthread_mutex_unlock(&ina_monitor_lock);
	return err;
}

void ina_membership_built(struct ina_membership *ms)
{
	pthread_mutex_lock(&ina_monitor_lock);
	ms->openings = NULL;
	if (still_building(ms))
		enter(ms, INA_STEP_BUILT, "", 0);
	pthread_mutex_unlock(&ina_monitor_lock);
}

void ina_membership_drop(struct ina_membership *ms)
{
	if (!ms)
		return;
	pthread_mutex_lock(&ina_monitor_lock);
	ms->retired = true;
	ms->members.state = INA_MEMBERS_EXCLUDED;
	pthread_mutex_unlock(&ina_monitor_lock);
}

void ina_membership_withdraw(struct ina_membership *ms)
{
	pthread_mutex_lock(&ina_monitor_lock);
	if (!ina_members_ended(&ms->members))
		ina_members_leave(&ms->members);
	ina_membership_flush(ms);
	pthread_mutex_unlock(&ina_monitor_lock);
}
