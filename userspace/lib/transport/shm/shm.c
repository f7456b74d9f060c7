// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The owner's start and end, and what it shows of itself. */
#include <errno.h>

#include "internal.h"
#include "util/clock.h"
#include "util/text.h"

/* On a single host, where no fragment is ever cut. */
#define NOMINAL_PAYLOAD 2048
#define CLOSE_WAIT_MS 1000

struct ina_owner *ina_local_owner(struct ina_local *local)
{
	return &local->owner;
}

static void local_abort(struct ina_owner *owner)
{
	struct ina_local *local = ina_local_of(owner);

	ina_local_blame(local, local->seat, INA_CAUSE_ABORTED, 0);
}

static void local_relay(struct ina_owner *owner, const struct ina_fault *why)
{
	ina_local_fail(ina_local_of(owner), why);
}

static void local_watch_ports(struct ina_owner *owner, bool on,
			      struct ina_ranks *closed)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_owner *flow = local->flow;
	struct ina_ranks hosts = {};

	if (flow && flow->ops->watch_ports)
		flow->ops->watch_ports(flow, on, &hosts);
	ina_local_name_ranks(local, &hosts, false);
	ina_ranks_join(closed, &hosts);
	for (u32 seat = 0; seat < local->seats; seat++)
		if (local->board->seat[seat].presence == INA_DIED)
			ina_ranks_add(closed, local->rank_at[seat]);
}

static void local_forget(struct ina_owner *owner, const struct ina_ranks *ranks)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_owner *flow = local->flow, *idle = local->idle_flow;
	struct ina_ranks hosts = {};

	/* An idle flow has all ranks, and has not failed with the job. */
	if (idle && idle->ops->forget && ina_local_failure(local)) {
		idle->ops->abort(idle);
		idle->ops->forget(idle, ranks);
	}
	if (!flow || !flow->ops->forget)
		return;
	for (u32 host = 0; host < local->roster.hosts; host++)
		if (ina_ranks_has(ranks,
				  ina_roster_leader(&local->roster, host)))
			ina_ranks_add(&hosts, host);
	flow->ops->forget(flow, &hosts);
}

static void local_set_timeout(struct ina_owner *owner, u32 ms)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_owner *flow = local->flow;

	local->timeout_ms = ms;
	if (flow)
		flow->ops->set_timeout(flow, ms + ina_local_grace_ms(ms));
}

static void local_info(struct ina_owner *owner, struct ina_info *info)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_owner *flow = local->flow ?: local->idle_flow;

	if (flow)
		flow->ops->info(flow, info);
	else
		*info = local->board->info;
	ina_local_name_ranks(local, &info->awaited, true);
	info->rank = local->config.rank;
	info->size = local->roster.size;
	if (local->roster.hosts == 1) {
		info->state = INA_STATE_OPEN;
		info->counters = (struct ina_counters){
			.messages = ina_local_seat(local)->taken,
			.bytes = local->bytes,
		};
	}
	if (ina_local_failure(local))
		info->state = INA_STATE_FAILED;
}

static void local_fault(struct ina_owner *owner, struct ina_fault *fault,
			char text[INA_ERROR_BYTES])
{
	const struct ina_local_verdict *verdict =
		ina_local_verdict(ina_local_of(owner));

	if (!verdict)
		return;
	*fault = verdict->fault;
	memcpy(text, verdict->text, INA_ERROR_BYTES);
}

/*
 * As on the wire, a rank's close ends after rank 0's has begun, if that is soon.
 * PyTorch needs it: a rank that makes a group again must not find the old store.
 */
static void await_leader(struct ina_local *local)
{
	u64 deadline = ina_now_ms() + CLOSE_WAIT_MS;

	for (;;) {
		u32 bell = ina_local_seat(local)->bell;

		if (local->board->closed || !local->board->started ||
		    local->board->seat[local->seats - 1].presence == INA_DIED ||
		    ina_local_failure(local) || ina_now_ms() >= deadline)
			return;
		ina_local_sleep(local, bell);
	}
}

static void local_close(struct ina_owner *owner)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_owner *flow = local->flow ?: local->idle_flow;
	struct ina_seat *seat = ina_local_seat(local);

	if (seat->taken < seat->posted)
		local_abort(owner);
	seat->presence = INA_LEFT;
	ina_local_wake_all(local);
	if (!ina_local_leads(local) && local->watching)
		await_leader(local);
	ina_local_unwatch(local);
	ina_local_pass_fault(local);
	if (flow)
		flow->ops->close(flow);
	if (ina_local_leads(local)) {
		local->board->closed = true;
		ina_local_wake_all(local);
	}
	ina_local_free(local);
}

static const struct ina_owner_ops local_ops = {
	.post = ina_local_post,
	.wait = ina_local_wait,
	.poll = ina_local_poll,
	.abort = local_abort,
	.relay = local_relay,
	.set_timeout = local_set_timeout,
	.info = local_info,
	.fault = local_fault,
	.close = local_close,
	.watch_ports = local_watch_ports,
	.forget = local_forget,
};

static void announce(struct ina_local *local, const struct ina_owner *flow)
{
	struct ina_board *board = local->board;
	const char *alone = "all ranks share one host";

	if (local->flow) {
		ina_local_publish_info(local);
		board->lanes = flow->lanes;
	} else {
		board->info.job = local->config.id;
		board->info.ring_bytes = local->config.ring_bytes;
		board->info.payload_bytes = NOMINAL_PAYLOAD;
	}
	strcpy(board->no_fast_path, local->flow ? flow->no_fast_path : alone);
	strcpy(board->no_switch, local->flow ? flow->no_switch : alone);
	board->started = true;
	ina_local_wake_all(local);
}

/* The leader may wait one time-out for the old flow, and one for the new. */
static int await_start(struct ina_local *local, char *error)
{
	u32 limit = local->timeout_ms;
	u64 deadline = ina_now_ms() + 2ULL * limit + 4000;
	u32 leader = local->seats - 1;

	for (;;) {
		u32 bell = ina_local_seat(local)->bell;
		bool gone = local->board->seat[leader].presence != INA_PRESENT;
		int err = ina_local_failure(local);

		if (local->board->started)
			return 0;
		if (!err && gone)
			err = ina_local_blame(local, leader, INA_CAUSE_CLOSED,
					      INA_CLOSED_BY_DEATH);
		if (!err && ina_now_ms() > deadline)
			err = ina_local_blame(local, leader, INA_CAUSE_LATE,
					      limit);
		if (err)
			return ina_explain(error, err, "%s",
					   ina_local_verdict(local)->text);
		if (ina_local_sleep(local, bell))
			return ina_explain(
				error, -EINTR,
				"a signal ended the wait for the other ranks");
	}
}

int ina_local_start(struct ina_local *local, int err, struct ina_owner *flow,
		    char error[INA_ERROR_BYTES])
{
	struct ina_owner *owner = &local->owner;
	bool alone = local->roster.hosts == 1;

	if (err)
		ina_local_fail_to_open(local, err, error);
	if (alone)
		local->idle_flow = flow;
	else if (!err)
		local->flow = flow;
	if (!err && ina_local_leads(local))
		announce(local, flow);
	err = await_start(local, error);
	if (err)
		return err;
	local->ops = local_ops;
	local->ops.name = flow	? flow->ops->name :
			  alone ? "none" :
				  "of another rank";
	owner->ops = &local->ops;
	owner->hosts = local->roster.hosts;
	owner->lanes = local->board->lanes;
	strcpy(owner->why_lanes, flow ? flow->why_lanes : "");
	strcpy(owner->no_fast_path, local->board->no_fast_path);
	strcpy(owner->no_switch, local->board->no_switch);
	return 0;
}
