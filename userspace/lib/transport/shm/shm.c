// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The owner's start, close and status calls. steps.c has post() and wait(). */
#include <errno.h>

#include "fault.h"
#include "shm.h"
#include "steps.h"
#include "wake.h"
#include "watch.h"
#include "util/clock.h"
#include "util/text.h"

/* The payload size reported for a job of one host, which sends no fragments. */
#define NOMINAL_PAYLOAD 2048
#define CLOSE_WAIT_MS 1000

struct ina_owner *ina_shm_owner(struct ina_shm *shm)
{
	return &shm->owner;
}

static void shm_abort(struct ina_owner *owner)
{
	struct ina_shm *shm = ina_shm_of(owner);

	ina_shm_fail_by(shm, shm->local_rank, INA_CAUSE_ABORTED, 0);
}

static void shm_relay(struct ina_owner *owner, const struct ina_fault *why)
{
	ina_shm_fail(ina_shm_of(owner), why);
}

static void shm_watch_ports(struct ina_owner *owner, bool on,
			    struct ina_ranks *closed)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_owner *flow = shm->flow;
	struct ina_ranks hosts = {};

	if (flow && flow->ops->watch_ports)
		flow->ops->watch_ports(flow, on, &hosts);
	ina_shm_hosts_to_ranks(shm, &hosts, false);
	ina_ranks_join(closed, &hosts);
	for (u32 local = 0; local < shm->local_size; local++)
		if (shm->header->rank[local].presence == INA_DIED)
			ina_ranks_add(closed, shm->rank_at[local]);
}

static void shm_forget(struct ina_owner *owner, const struct ina_ranks *ranks)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_owner *flow = shm->flow, *idle = shm->idle_flow;
	struct ina_ranks hosts = {};

	/*
	 * The idle flow of a one-host job has all ranks, and must be aborted
	 * separately.
	 */
	if (idle && idle->ops->forget && ina_shm_errno(shm)) {
		idle->ops->abort(idle);
		idle->ops->forget(idle, ranks);
	}
	if (!flow || !flow->ops->forget)
		return;
	for (u32 host = 0; host < shm->roster.hosts; host++)
		if (ina_ranks_has(ranks, ina_roster_leader(&shm->roster, host)))
			ina_ranks_add(&hosts, host);
	flow->ops->forget(flow, &hosts);
}

static void shm_set_timeout(struct ina_owner *owner, u32 ms)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_owner *flow = shm->flow;

	shm->timeout_ms = ms;
	if (flow)
		flow->ops->set_timeout(flow, ms + ina_shm_grace_ms(ms));
}

static void shm_info(struct ina_owner *owner, struct ina_info *info)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_owner *flow = shm->flow ?: shm->idle_flow;

	if (flow)
		flow->ops->info(flow, info);
	else
		*info = shm->header->info;
	ina_shm_hosts_to_ranks(shm, &info->awaited, true);
	info->rank = shm->config.rank;
	info->size = shm->roster.size;
	if (shm->roster.hosts == 1) {
		info->state = INA_STATE_OPEN;
		info->counters = (struct ina_counters){
			.messages = ina_shm_self(shm)->taken,
			.bytes = shm->bytes,
		};
	}
	if (ina_shm_errno(shm))
		info->state = INA_STATE_FAILED;
}

static void shm_fault(struct ina_owner *owner, struct ina_fault *fault,
		      char text[INA_ERROR_BYTES])
{
	const struct ina_shm_failure *failure =
		ina_shm_get_failure(ina_shm_of(owner));

	if (!failure)
		return;
	*fault = failure->fault;
	memcpy(text, failure->text, INA_ERROR_BYTES);
}

/*
 * Waits briefly for the leader to close, as a flow's close waits for rank 0.
 * PyTorch needs it: a rank that makes a group again must not find the old
 * store.
 */
static void await_leader(struct ina_shm *shm)
{
	u64 deadline = ina_now_ms() + CLOSE_WAIT_MS;

	for (;;) {
		u32 wakeups = ina_shm_self(shm)->wakeups;

		if (shm->header->closed || !shm->header->started ||
		    shm->header->rank[shm->local_size - 1].presence ==
			    INA_DIED ||
		    ina_shm_errno(shm) || ina_now_ms() >= deadline)
			return;
		ina_shm_sleep(shm, wakeups);
	}
}

static void shm_close(struct ina_owner *owner)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_owner *flow = shm->flow ?: shm->idle_flow;
	struct ina_shm_rank *state = ina_shm_self(shm);

	if (state->taken < state->posted)
		shm_abort(owner);
	state->presence = INA_LEFT;
	ina_shm_wake_all(shm);
	if (!ina_shm_leads(shm) && shm->watching)
		await_leader(shm);
	ina_shm_unwatch(shm);
	ina_shm_sync_failure(shm);
	if (flow)
		flow->ops->close(flow);
	if (ina_shm_leads(shm)) {
		shm->header->closed = true;
		ina_shm_wake_all(shm);
	}
	ina_shm_free(shm);
}

static const struct ina_owner_ops shm_ops = {
	.post = ina_shm_post,
	.wait = ina_shm_wait,
	.poll = ina_shm_poll,
	.abort = shm_abort,
	.relay = shm_relay,
	.set_timeout = shm_set_timeout,
	.info = shm_info,
	.fault = shm_fault,
	.close = shm_close,
	.watch_ports = shm_watch_ports,
	.forget = shm_forget,
};

static void publish_start(struct ina_shm *shm, const struct ina_owner *flow)
{
	struct ina_shm_header *header = shm->header;
	const char *alone = "all ranks share one host";

	if (shm->flow) {
		ina_shm_publish_info(shm);
		header->lanes = flow->lanes;
	} else {
		header->info.job = shm->config.id;
		header->info.ring_bytes = shm->config.ring_bytes;
		header->info.payload_bytes = NOMINAL_PAYLOAD;
	}
	strcpy(header->no_fast_path, shm->flow ? flow->no_fast_path : alone);
	strcpy(header->no_switch, shm->flow ? flow->no_switch : alone);
	header->started = true;
	ina_shm_wake_all(shm);
}

/* The leader may wait one time-out for the old flow, and one for the new. */
static int await_start(struct ina_shm *shm, char *error)
{
	u32 limit = shm->timeout_ms;
	u64 deadline = ina_now_ms() + 2ULL * limit + 4000;
	u32 leader = shm->local_size - 1;

	for (;;) {
		u32 wakeups = ina_shm_self(shm)->wakeups;
		bool gone = shm->header->rank[leader].presence != INA_PRESENT;
		int err = ina_shm_errno(shm);

		if (shm->header->started)
			return 0;
		if (!err && gone)
			err = ina_shm_fail_by(shm, leader, INA_CAUSE_CLOSED,
					      INA_CLOSED_BY_DEATH);
		if (!err && ina_now_ms() > deadline)
			err = ina_shm_fail_by(shm, leader, INA_CAUSE_LATE,
					      limit);
		if (err)
			return ina_explain(error, err, "%s",
					   ina_shm_get_failure(shm)->text);
		if (ina_shm_sleep(shm, wakeups))
			return ina_explain(
				error, -EINTR,
				"a signal ended the wait for the other ranks");
	}
}

int ina_shm_start(struct ina_shm *shm, int err, struct ina_owner *flow,
		  char error[INA_ERROR_BYTES])
{
	struct ina_owner *owner = &shm->owner;
	bool alone = shm->roster.hosts == 1;

	if (err)
		ina_shm_fail_to_open(shm, err, error);
	if (alone)
		shm->idle_flow = flow;
	else if (!err)
		shm->flow = flow;
	if (!err && ina_shm_leads(shm))
		publish_start(shm, flow);
	err = await_start(shm, error);
	if (err)
		return err;
	shm->ops = shm_ops;
	shm->ops.name = flow  ? flow->ops->name :
			alone ? "none" :
				"of another rank";
	owner->ops = &shm->ops;
	owner->hosts = shm->roster.hosts;
	owner->lanes = shm->header->lanes;
	strcpy(owner->why_lanes, flow ? flow->why_lanes : "");
	strcpy(owner->no_fast_path, shm->header->no_fast_path);
	strcpy(owner->no_switch, shm->header->no_switch);
	return 0;
}
