// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A message's way through its steps (internal.h). */
#include <core/ranks.h>
#include <errno.h>

#include "internal.h"
#include "util/clock.h"
#include "util/text.h"

/* Adding so few bytes costs less than waking the rank whose turn it is. */
#define SMALL_BYTES 16384

static const struct ina_message *message_at(const struct ina_local *local,
					    u32 seat, u64 k)
{
	return &local->board->seat[seat].message[k % INA_MESSAGES_MAX];
}

static u64 step_add(const struct ina_local *local, u32 seat)
{
	return local->seats + 1 + seat;
}

static u64 step_send(const struct ina_local *local)
{
	return step_add(local, local->seats);
}

static u64 step_done(const struct ina_local *local)
{
	return step_send(local) + 1;
}

/* A slot's count never goes back, so a slow rank still sees that @k is done. */
static u64 step_base(const struct ina_local *local, u64 k)
{
	return k / INA_MESSAGES_MAX * step_done(local);
}

static u64 step_of(const struct ina_local *local, u64 k)
{
	return local->board->step[k % INA_MESSAGES_MAX] - step_base(local, k);
}

static void move_to(struct ina_local *local, u64 k, u64 step)
{
	if (step == step_send(local) && local->roster.hosts == 1)
		step = step_done(local);
	local->board->step[k % INA_MESSAGES_MAX] = step_base(local, k) + step;
	if (step == step_done(local))
		ina_local_wake_all(local);
	else
		ina_local_wake(local, ina_min(step - step_add(local, 0),
					      local->seats - 1));
}

static bool alike(const struct ina_message *a, const struct ina_message *b)
{
	return a->tag == b->tag && a->offset == b->offset &&
	       a->bytes == b->bytes && a->op == b->op && a->width == b->width &&
	       a->type == b->type && a->kind == b->kind && a->root == b->root;
}

static void add_alone(struct ina_local *local,
		      const struct ina_message *message)
{
	if (message->type)
		ina_local_sum_slice(local, message, 0, 1);
	else
		for (u32 seat = 0; seat < local->seats; seat++)
			ina_local_add(local, seat, message);
}

/* By the last rank to post @k. */
static int begin_adding(struct ina_local *local, u64 k)
{
	const struct ina_message *mine = message_at(local, local->seat, k);

	for (u32 seat = 0; seat < local->seats; seat++) {
		const struct ina_message *other = message_at(local, seat, k);

		if (alike(mine, other))
			continue;
		return ina_local_fail(local,
				      &(struct ina_fault){
					      .cause = INA_CAUSE_MISMATCH,
					      .message = { *mine, *other },
					      .rank = { local->config.rank,
							local->rank_at[seat] },
				      });
	}
	if (mine->bytes <= SMALL_BYTES) {
		add_alone(local, mine);
		move_to(local, k, step_send(local));
	} else if (mine->type) {
		local->board->step[k % INA_MESSAGES_MAX]++;
		ina_local_wake_all(local);
	} else {
		move_to(local, k, step_add(local, 0));
	}
	return 0;
}

/* All seats do this at once, and the last to finish passes the message on. */
static void sum_own_slice(struct ina_local *local, u64 k)
{
	u64 step;

	ina_local_sum_slice(local, message_at(local, local->seat, k),
			    local->seat, local->seats);
	step = ++local->board->step[k % INA_MESSAGES_MAX] - step_base(local, k);
	if (step != step_send(local))
		return;
	if (local->roster.hosts == 1)
		move_to(local, k, step_done(local));
	else
		ina_local_wake(local, local->seats - 1);
}

/* False if this rank's work on @k cannot begin yet. */
static bool add_own_share(struct ina_local *local, u64 k)
{
	const struct ina_message *message = message_at(local, local->seat, k);
	u64 turn = step_add(local, message->type ? 0 : local->seat);
	u64 step = step_of(local, k);

	if (step < turn || step >= step_send(local))
		return step >= turn;
	if (message->type) {
		sum_own_slice(local, k);
	} else {
		ina_local_add(local, local->seat, message);
		move_to(local, k, turn + 1);
	}
	return true;
}

/* Does all that this rank can do without waiting. */
static int advance(struct ina_local *local)
{
	struct ina_seat *seat = ina_local_seat(local);
	struct ina_owner *flow = local->flow;

	while (seat->added < seat->posted && add_own_share(local, seat->added))
		seat->added++;
	while (flow && local->sent < seat->added &&
	       step_of(local, local->sent) == step_send(local)) {
		struct ina_message packed = ina_local_pack(
			local, message_at(local, local->seat, local->sent));
		int err = flow->ops->post(flow, &packed);

		if (err)
			return ina_local_fail_as_flow(local, err);
		local->sent++;
	}
	return 0;
}

int ina_local_post(struct ina_owner *owner, const struct ina_message *message)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_seat *seat = ina_local_seat(local);
	u64 k = seat->posted, arrived;

	if (ina_local_failure(local))
		return ina_local_failure(local);
	if (k - seat->taken == INA_MESSAGES_MAX)
		return -EAGAIN;
	seat->message[k % INA_MESSAGES_MAX] = *message;
	seat->posted = k + 1;
	arrived = ++local->board->step[k % INA_MESSAGES_MAX] -
		  step_base(local, k);
	return (arrived == local->seats ? begin_adding(local, k) : 0) ?:
		       advance(local);
}

void ina_local_publish_info(struct ina_local *local)
{
	struct ina_info info;

	local->flow->ops->info(local->flow, &info);
	local->board->info = info;
}

static int await_flow(struct ina_local *local, u64 k)
{
	struct ina_owner *flow = local->flow;
	int err;

	local->in_flow = true;
	err = flow->ops->wait(flow);
	local->in_flow = false;
	if (err)
		return err == -EINTR ? err : ina_local_fail_as_flow(local, err);
	ina_local_unpack(local, message_at(local, local->seat, k));
	if (k + 1 == ina_local_seat(local)->posted)
		ina_local_publish_info(local);
	move_to(local, k, step_done(local));
	return 0;
}

/* A rank that went after it had taken @k is not missed until the next. */
static int check_presence(struct ina_local *local, u64 k)
{
	for (u32 at = 0; at < local->seats; at++) {
		struct ina_seat *seat = &local->board->seat[at];
		u32 presence = seat->presence;

		if (presence != INA_PRESENT && seat->taken <= k)
			return ina_local_blame(
				local, at, INA_CAUSE_CLOSED,
				presence == INA_DIED ? INA_CLOSED_BY_DEATH : 0);
	}
	return 0;
}

/* Of a message that all have posted: the first with work left, or the leader. */
static u32 awaited_seat(const struct ina_local *local, u64 k, u64 step)
{
	for (u32 seat = 0; step < step_send(local) && seat < local->seats;
	     seat++)
		if (local->board->seat[seat].added <= k)
			return seat;
	return local->seats - 1;
}

static int blame_the_late(struct ina_local *local, u64 k, u64 step)
{
	struct ina_fault fault = { .cause = INA_CAUSE_LATE,
				   .value = local->timeout_ms };

	for (u32 seat = 0; seat < local->seats; seat++)
		if (local->board->seat[seat].posted <= k)
			ina_ranks_add(&fault.ranks, local->rank_at[seat]);
	if (!ina_ranks_empty(&fault.ranks))
		return ina_local_fail(local, &fault);
	return ina_local_blame(local, awaited_seat(local, k, step), fault.cause,
			       fault.value);
}

/*
 * All ranks have one time-out to post, and then one for each step. The flow has
 * a deadline of its own, so the leader's pulse puts this one off.
 */
struct patience {
	u64 since, step;
	u32 pulse;
};

static bool exhausted(struct ina_local *local, struct patience *p, u64 step)
{
	u32 pulse = local->board->pulse;
	u64 now = ina_now_ms();

	if (!p->since || pulse != p->pulse ||
	    (step != p->step && step >= local->seats))
		*p = (struct patience){ now, step, pulse };
	return now > p->since + local->timeout_ms;
}

static int await_done(struct ina_local *local, u64 k)
{
	struct patience patience = {};
	int err = 0;

	while (!err) {
		u32 bell = ina_local_seat(local)->bell;
		u64 step;

		/* In this order: what was done before a fault still counts. */
		err = ina_local_failure(local) ?: advance(local);
		step = step_of(local, k);
		if (step >= step_done(local))
			return 0;
		if (local->sent > k)
			return await_flow(local, k);
		err = err ?: check_presence(local, k);
		if (!err && exhausted(local, &patience, step))
			err = blame_the_late(local, k, step);
		err = err ?: ina_local_sleep(local, bell);
	}
	return err;
}

/* A failure is recorded in the shared header, where wait() finds it again. */
bool ina_local_poll(struct ina_owner *owner)
{
	struct ina_local *local = ina_local_of(owner);
	u64 k = ina_local_seat(local)->taken;
	int err = ina_local_failure(local) ?: advance(local);

	if (step_of(local, k) >= step_done(local))
		return true;
	return local->sent > k ? local->flow->ops->poll(local->flow) : err;
}

int ina_local_wait(struct ina_owner *owner)
{
	struct ina_local *local = ina_local_of(owner);
	struct ina_seat *seat = ina_local_seat(local);
	u64 k = seat->taken;
	int err = await_done(local, k);

	if (err)
		return err;
	ina_local_deliver(local, message_at(local, local->seat, k));
	if (seat->added == k)
		seat->added++;
	local->bytes += message_at(local, local->seat, k)->bytes;
	seat->taken = k + 1;
	return 0;
}
