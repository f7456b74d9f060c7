// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/ranks.h>
#include <errno.h>
#include <stdlib.h>

#include "lanes.h"
#include "spans.h"
#include "util/capacity.h"

struct lanes {
	struct ina_owner owner;
	struct ina_owner_ops ops;
	struct ina_owner *lane[INA_LANES_MAX];
	struct ina_owner *_Atomic failed; /* the lane that ended a wait */
	u32 posted, taken;
	bool delegated;
	struct {
		struct ina_owner *lane;
		int err;
	} in_flight[INA_MESSAGES_MAX];
};

static _Atomic u32 extra_lanes;

u32 ina_extra_lanes(void)
{
	return extra_lanes;
}

static struct lanes *lanes_of(struct ina_owner *owner)
{
	return (struct lanes *)owner;
}

static struct ina_owner *lane_at(struct ina_owner *owner, size_t offset)
{
	return lanes_of(owner)->lane[offset / INA_SPAN_BYTES % owner->lanes];
}

/* A lane's spans lie side by side in its ring, and the rest is never touched. */
static size_t offset_in_lane(const struct ina_owner *owner, size_t offset)
{
	return offset / INA_SPAN_BYTES / owner->lanes * INA_SPAN_BYTES +
	       offset % INA_SPAN_BYTES;
}

static void *lanes_span(struct ina_owner *owner, size_t offset)
{
	return lane_at(owner, offset)->ring + offset_in_lane(owner, offset);
}

/*
 * A caller that waits for its only message does that lane's work, which is the
 * quickest. With more in flight, every lane is left to its own thread.
 */
static void delegate(struct lanes *lanes, bool on)
{
	if (lanes->delegated == on)
		return;
	lanes->delegated = on;
	for (u32 i = 0; i < lanes->owner.lanes; i++)
		if (lanes->lane[i]->ops->delegate)
			lanes->lane[i]->ops->delegate(lanes->lane[i], on);
}

/*
 * A rank that meets a fault in one lane aborts the others. So a post's error is
 * kept until its message is waited for: errors then come out in the order of
 * their messages, and the caller sees the fault and not the abort.
 */
static int post_to_lane(struct ina_owner *owner,
			const struct ina_message *message,
			const struct ina_buffers *buffers)
{
	struct ina_owner *lane = lane_at(owner, message->offset);
	struct lanes *lanes = lanes_of(owner);
	u32 at = lanes->posted % INA_MESSAGES_MAX;
	struct ina_message placed = *message;

	if (lanes->posted - lanes->taken == INA_MESSAGES_MAX)
		return -EAGAIN;
	delegate(lanes, lanes->posted != lanes->taken);
	placed.offset = offset_in_lane(owner, message->offset);
	lanes->in_flight[at].lane = lane;
	lanes->in_flight[at].err =
		buffers ? lane->ops->post_direct(lane, &placed, buffers) :
			  lane->ops->post(lane, &placed);
	lanes->posted++;
	return 0;
}

static int lanes_post(struct ina_owner *owner,
		      const struct ina_message *message)
{
	return post_to_lane(owner, message, NULL);
}

/*
 * Tells the lane its share of the bytes that follow. Later messages are as long
 * as this one, and take the lanes in turn.
 */
static int lanes_post_direct(struct ina_owner *owner,
			     const struct ina_message *message,
			     const struct ina_buffers *buffers)
{
	size_t round = (size_t)message->bytes * owner->lanes;
	struct ina_buffers own = *buffers;

	own.following = round ? own.following / round * message->bytes : 0;
	return post_to_lane(owner, message, &own);
}

static int lanes_wait(struct ina_owner *owner)
{
	struct lanes *lanes = lanes_of(owner);
	u32 at = lanes->taken % INA_MESSAGES_MAX;
	struct ina_owner *lane = lanes->in_flight[at].lane;
	int err = lanes->in_flight[at].err ?: lane->ops->wait(lane);

	if (!err)
		lanes->taken++;
	else if (err != -EINTR)
		lanes->failed = lane;
	return err;
}

static bool lanes_poll(struct ina_owner *owner)
{
	struct lanes *lanes = lanes_of(owner);
	u32 at = lanes->taken % INA_MESSAGES_MAX;
	struct ina_owner *lane = lanes->in_flight[at].lane;

	return lanes->in_flight[at].err || lane->ops->poll(lane);
}

static void lanes_abort(struct ina_owner *owner)
{
	struct ina_owner **lane = lanes_of(owner)->lane;

	for (u32 i = 0; i < owner->lanes; i++)
		lane[i]->ops->abort(lane[i]);
}

static void lanes_relay(struct ina_owner *owner, const struct ina_fault *why)
{
	struct ina_owner **lane = lanes_of(owner)->lane;

	for (u32 i = 0; i < owner->lanes; i++)
		lane[i]->ops->relay(lane[i], why);
}

static void lanes_set_timeout(struct ina_owner *owner, u32 ms)
{
	struct ina_owner **lane = lanes_of(owner)->lane;

	for (u32 i = 0; i < owner->lanes; i++)
		lane[i]->ops->set_timeout(lane[i], ms);
}

static void lanes_watch_ports(struct ina_owner *owner, bool on,
			      struct ina_ranks *closed)
{
	struct ina_owner **lane = lanes_of(owner)->lane;

	for (u32 i = 0; i < owner->lanes; i++)
		if (lane[i]->ops->watch_ports)
			lane[i]->ops->watch_ports(lane[i], on, closed);
}

static void lanes_forget(struct ina_owner *owner, const struct ina_ranks *ranks)
{
	struct ina_owner **lane = lanes_of(owner)->lane;

	for (u32 i = 0; i < owner->lanes; i++)
		if (lane[i]->ops->forget)
			lane[i]->ops->forget(lane[i], ranks);
}

#define ADD_COUNTER(name, text) all->counters.name += one->counters.name;

static void add_info(struct ina_info *all, const struct ina_info *one)
{
	if (one->state == INA_STATE_FAILED)
		all->state = one->state;
	all->flags |= one->flags & ~INA_INFO_FAST_PATH;
	all->flags &= one->flags | ~INA_INFO_FAST_PATH;
	all->endpoints_up &= one->endpoints_up;
	all->link_window += one->link_window;
	all->aggregator_window += one->aggregator_window;
	all->in_flight += one->in_flight;
	ina_ranks_join(&all->awaited, &one->awaited);
	INA_COUNTERS(ADD_COUNTER)
}

static void lanes_info(struct ina_owner *owner, struct ina_info *info)
{
	struct ina_owner **lane = lanes_of(owner)->lane;
	struct ina_info one;

	lane[0]->ops->info(lane[0], info);
	for (u32 i = 1; i < owner->lanes; i++) {
		lane[i]->ops->info(lane[i], &one);
		add_info(info, &one);
	}
}

static struct ina_owner *find_failed(struct ina_owner *owner)
{
	struct ina_owner **lane = lanes_of(owner)->lane;
	struct ina_info info;

	for (u32 i = 0; i < owner->lanes; i++) {
		lane[i]->ops->info(lane[i], &info);
		if (info.state == INA_STATE_FAILED)
			return lane[i];
	}
	return lane[0];
}

static void lanes_fault(struct ina_owner *owner, struct ina_fault *fault,
			char text[INA_ERROR_BYTES])
{
	struct ina_owner *lane = lanes_of(owner)->failed;

	lane = lane ?: find_failed(owner);
	lane->ops->fault(lane, fault, text);
}

static void close_from(struct lanes *lanes, u32 first)
{
	for (u32 i = first; i < lanes->owner.lanes; i++)
		lanes->lane[i]->ops->close(lanes->lane[i]);
	extra_lanes -= lanes->owner.lanes - 1;
	free(lanes);
}

static void lanes_close(struct ina_owner *owner)
{
	close_from(lanes_of(owner), 0);
}

static const struct ina_owner_ops lanes_ops = {
	.post = lanes_post,
	.post_direct = lanes_post_direct,
	.wait = lanes_wait,
	.poll = lanes_poll,
	.abort = lanes_abort,
	.relay = lanes_relay,
	.set_timeout = lanes_set_timeout,
	.info = lanes_info,
	.fault = lanes_fault,
	.close = lanes_close,
	.watch_ports = lanes_watch_ports,
	.forget = lanes_forget,
	.span = lanes_span,
};

struct ina_owner *ina_lanes_create(struct ina_owner *first)
{
	struct lanes *lanes = calloc(1, sizeof(*lanes));

	if (!lanes)
		return NULL;
	lanes->lane[0] = first;
	lanes->ops = lanes_ops;
	lanes->ops.name = first->ops->name;
	lanes->owner = *first;
	lanes->owner.ops = &lanes->ops;
	lanes->owner.lanes = 1;
	return &lanes->owner;
}

void ina_lanes_add(struct ina_owner *owner, struct ina_owner *lane)
{
	lanes_of(owner)->lane[owner->lanes++] = lane;
	extra_lanes++;
	owner->direct &= lane->direct;
}

void ina_lanes_discard(struct ina_owner *owner)
{
	close_from(lanes_of(owner), 1);
}
