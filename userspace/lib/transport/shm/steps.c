// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* In this file @k is a message's number, counted from the start of the job. */
#include <core/ranks.h>
#include <errno.h>

#include "combine.h"
#include "fault.h"
#include "floats.h"
#include "steps.h"
#include "wake.h"
#include "util/clock.h"
#include "util/text.h"

/* Up to this size one rank adds for all: that costs less than waking the others. */
#define SMALL_BYTES 16384

static const struct ina_message *message_at(const struct ina_shm *shm,
					    u32 local, u64 k)
{
	return &shm->header->rank[local].message[k % INA_MESSAGES_MAX];
}

static u64 step_add(const struct ina_shm *shm, u32 local)
{
	return shm->local_size + 1 + local;
}

static u64 step_send(const struct ina_shm *shm)
{
	return step_add(shm, shm->local_size);
}

static u64 step_done(const struct ina_shm *shm)
{
	return step_send(shm) + 1;
}

/* A step counter never goes back, so a slow rank still sees that @k is done. */
static u64 step_base(const struct ina_shm *shm, u64 k)
{
	return k / INA_MESSAGES_MAX * step_done(shm);
}

static u64 step_of(const struct ina_shm *shm, u64 k)
{
	return shm->header->step[k % INA_MESSAGES_MAX] - step_base(shm, k);
}

static void move_to(struct ina_shm *shm, u64 k, u64 step)
{
	if (step == step_send(shm) && shm->roster.hosts == 1)
		step = step_done(shm);
	shm->header->step[k % INA_MESSAGES_MAX] = step_base(shm, k) + step;
	if (step == step_done(shm))
		ina_shm_wake_all(shm);
	else
		ina_shm_wake(shm, ina_min(step - step_add(shm, 0),
					  shm->local_size - 1));
}

static bool messages_match(const struct ina_message *a,
			   const struct ina_message *b)
{
	return a->tag == b->tag && a->offset == b->offset &&
	       a->bytes == b->bytes && a->op == b->op && a->width == b->width &&
	       a->type == b->type && a->kind == b->kind && a->root == b->root;
}

static void add_alone(struct ina_shm *shm, const struct ina_message *message)
{
	if (message->type)
		ina_shm_sum_slice(shm, message, 0, 1);
	else
		for (u32 local = 0; local < shm->local_size; local++)
			ina_shm_add(shm, local, message);
}

/* Run by the last rank to post @k: checks that all agree, and starts the adding. */
static int begin_adding(struct ina_shm *shm, u64 k)
{
	const struct ina_message *mine = message_at(shm, shm->local_rank, k);

	for (u32 local = 0; local < shm->local_size; local++) {
		const struct ina_message *other = message_at(shm, local, k);

		if (messages_match(mine, other))
			continue;
		return ina_shm_fail(shm,
				    &(struct ina_fault){
					    .cause = INA_CAUSE_MISMATCH,
					    .message = { *mine, *other },
					    .rank = { shm->config.rank,
						      shm->rank_at[local] },
				    });
	}
	if (mine->bytes <= SMALL_BYTES) {
		add_alone(shm, mine);
		move_to(shm, k, step_send(shm));
	} else if (mine->type) {
		shm->header->step[k % INA_MESSAGES_MAX]++;
		ina_shm_wake_all(shm);
	} else {
		move_to(shm, k, step_add(shm, 0));
	}
	return 0;
}

/* All ranks do this in parallel, and the last to finish passes the message on. */
static void sum_own_slice(struct ina_shm *shm, u64 k)
{
	u64 step;

	ina_shm_sum_slice(shm, message_at(shm, shm->local_rank, k),
			  shm->local_rank, shm->local_size);
	step = ++shm->header->step[k % INA_MESSAGES_MAX] - step_base(shm, k);
	if (step != step_send(shm))
		return;
	if (shm->roster.hosts == 1)
		move_to(shm, k, step_done(shm));
	else
		ina_shm_wake(shm, shm->local_size - 1);
}

/* False if this rank's work on @k cannot begin yet. */
static bool add_own_share(struct ina_shm *shm, u64 k)
{
	const struct ina_message *message = message_at(shm, shm->local_rank, k);
	u64 turn = step_add(shm, message->type ? 0 : shm->local_rank);
	u64 step = step_of(shm, k);

	if (step < turn || step >= step_send(shm))
		return step >= turn;
	if (message->type) {
		sum_own_slice(shm, k);
	} else {
		ina_shm_add(shm, shm->local_rank, message);
		move_to(shm, k, turn + 1);
	}
	return true;
}

/* Does all that this rank can do without waiting. */
static int advance(struct ina_shm *shm)
{
	struct ina_shm_rank *state = ina_shm_self(shm);
	struct ina_owner *flow = shm->flow;

	while (state->added < state->posted && add_own_share(shm, state->added))
		state->added++;
	while (flow && shm->sent < state->added &&
	       step_of(shm, shm->sent) == step_send(shm)) {
		struct ina_message packed = ina_shm_pack(
			shm, message_at(shm, shm->local_rank, shm->sent));
		int err = flow->ops->post(flow, &packed);

		if (err)
			return ina_shm_fail_as_flow(shm, err);
		shm->sent++;
	}
	return 0;
}

int ina_shm_post(struct ina_owner *owner, const struct ina_message *message)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_shm_rank *state = ina_shm_self(shm);
	u64 k = state->posted, arrived;

	if (ina_shm_errno(shm))
		return ina_shm_errno(shm);
	if (k - state->taken == INA_MESSAGES_MAX)
		return -EAGAIN;
	state->message[k % INA_MESSAGES_MAX] = *message;
	state->posted = k + 1;
	arrived = ++shm->header->step[k % INA_MESSAGES_MAX] - step_base(shm, k);
	return (arrived == shm->local_size ? begin_adding(shm, k) : 0) ?:
		       advance(shm);
}

void ina_shm_publish_info(struct ina_shm *shm)
{
	struct ina_info info;

	shm->flow->ops->info(shm->flow, &info);
	shm->header->info = info;
}

static int await_flow(struct ina_shm *shm, u64 k)
{
	struct ina_owner *flow = shm->flow;
	int err;

	shm->in_flow = true;
	err = flow->ops->wait(flow);
	shm->in_flow = false;
	if (err)
		return err == -EINTR ? err : ina_shm_fail_as_flow(shm, err);
	ina_shm_unpack(shm, message_at(shm, shm->local_rank, k));
	if (k + 1 == ina_shm_self(shm)->posted)
		ina_shm_publish_info(shm);
	move_to(shm, k, step_done(shm));
	return 0;
}

/* Fails the job if a rank has left or died before it took the result of @k. */
static int check_presence(struct ina_shm *shm, u64 k)
{
	for (u32 at = 0; at < shm->local_size; at++) {
		struct ina_shm_rank *state = &shm->header->rank[at];
		u32 presence = state->presence;

		if (presence != INA_PRESENT && state->taken <= k)
			return ina_shm_fail_by(
				shm, at, INA_CAUSE_CLOSED,
				presence == INA_DIED ? INA_CLOSED_BY_DEATH : 0);
	}
	return 0;
}

/*
 * Who holds up a message that all have posted: the first rank with work left,
 * or else the leader.
 */
static u32 awaited_rank(const struct ina_shm *shm, u64 k, u64 step)
{
	for (u32 local = 0; step < step_send(shm) && local < shm->local_size;
	     local++)
		if (shm->header->rank[local].added <= k)
			return local;
	return shm->local_size - 1;
}

static int fail_on_timeout(struct ina_shm *shm, u64 k, u64 step)
{
	struct ina_fault fault = { .cause = INA_CAUSE_LATE,
				   .value = shm->timeout_ms };

	for (u32 local = 0; local < shm->local_size; local++)
		if (shm->header->rank[local].posted <= k)
			ina_ranks_add(&fault.ranks, shm->rank_at[local]);
	if (!ina_ranks_empty(&fault.ranks))
		return ina_shm_fail(shm, &fault);
	return ina_shm_fail_by(shm, awaited_rank(shm, k, step), fault.cause,
			       fault.value);
}

/*
 * All ranks get one time-out to post, and then one for each step. The flow
 * keeps its own deadline, so the leader's heartbeat restarts this one.
 */
struct wait_timer {
	u64 since, step;
	u32 heartbeat;
};

static bool timed_out(struct ina_shm *shm, struct wait_timer *p, u64 step)
{
	u32 heartbeat = shm->header->heartbeat;
	u64 now = ina_now_ms();

	if (!p->since || heartbeat != p->heartbeat ||
	    (step != p->step && step >= shm->local_size))
		*p = (struct wait_timer){ now, step, heartbeat };
	return now > p->since + shm->timeout_ms;
}

static int await_done(struct ina_shm *shm, u64 k)
{
	struct wait_timer timer = {};
	int err = 0;

	while (!err) {
		u32 wakeups = ina_shm_self(shm)->wakeups;
		u64 step;

		/*
		 * Check for a failure before reading the step: a result that
		 * was complete still counts.
		 */
		err = ina_shm_errno(shm) ?: advance(shm);
		step = step_of(shm, k);
		if (step >= step_done(shm))
			return 0;
		if (shm->sent > k)
			return await_flow(shm, k);
		err = err ?: check_presence(shm, k);
		if (!err && timed_out(shm, &timer, step))
			err = fail_on_timeout(shm, k, step);
		err = err ?: ina_shm_sleep(shm, wakeups);
	}
	return err;
}

/* A failure is recorded in the shared header, where wait() finds it again. */
bool ina_shm_poll(struct ina_owner *owner)
{
	struct ina_shm *shm = ina_shm_of(owner);
	u64 k = ina_shm_self(shm)->taken;
	int err = ina_shm_errno(shm) ?: advance(shm);

	if (step_of(shm, k) >= step_done(shm))
		return true;
	return shm->sent > k ? shm->flow->ops->poll(shm->flow) : err;
}

int ina_shm_wait(struct ina_owner *owner)
{
	struct ina_shm *shm = ina_shm_of(owner);
	struct ina_shm_rank *state = ina_shm_self(shm);
	u64 k = state->taken;
	int err = await_done(shm, k);

	if (err)
		return err;
	ina_shm_deliver(shm, message_at(shm, shm->local_rank, k));
	if (state->added == k)
		state->added++;
	shm->bytes += message_at(shm, shm->local_rank, k)->bytes;
	state->taken = k + 1;
	return 0;
}
