// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/ranks.h>
#include <errno.h>
#include <stdlib.h>

#include "channel.h"
#include "lanes.h"
#include "util/private_fd.h"
#include "root.h"
#include "util/text.h"

struct lanes {
	struct ina_owner owner;
	struct ina_owner_ops ops;
	struct ina_owner *lane[INA_LANES_MAX];
	struct ina_owner *_Atomic failed; /* the lane that ended a wait */
	u32 posted, taken;
	struct {
		struct ina_owner *lane;
		int err;
	} in_flight[INA_MESSAGES_MAX];
};

static struct lanes *lanes_of(struct ina_owner *owner)
{
	return (struct lanes *)owner;
}

static struct ina_owner *lane_at(struct ina_owner *owner, size_t offset)
{
	return lanes_of(owner)->lane[offset / INA_SPAN_BYTES % owner->lanes];
}

static void *lanes_ring(struct ina_owner *owner, size_t offset)
{
	return lane_at(owner, offset)->ring;
}

/*
 * A rank that meets a fault in one lane aborts the others. Errors come out in
 * the order of their messages, so that the fault shows, and not the abort.
 */
static int post_to_lane(struct ina_owner *owner,
			const struct ina_message *message,
			const struct ina_buffers *buffers)
{
	struct ina_owner *lane = lane_at(owner, message->offset);
	struct lanes *lanes = lanes_of(owner);
	u32 at = lanes->posted % INA_MESSAGES_MAX;

	if (lanes->posted - lanes->taken == INA_MESSAGES_MAX)
		return -EAGAIN;
	lanes->in_flight[at].lane = lane;
	lanes->in_flight[at].err =
		buffers ? lane->ops->post_direct(lane, message, buffers) :
			  lane->ops->post(lane, message);
	lanes->posted++;
	return 0;
}

static int lanes_post(struct ina_owner *owner,
		      const struct ina_message *message)
{
	return post_to_lane(owner, message, NULL);
}

/* The messages that follow go to other lanes, of which this one knows nothing. */
static int lanes_post_direct(struct ina_owner *owner,
			     const struct ina_message *message,
			     const struct ina_buffers *buffers)
{
	struct ina_buffers alone = *buffers;

	alone.following = 0;
	return post_to_lane(owner, message, &alone);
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

#define ADD_COUNTER(name, text) all->counters.name += one->counters.name;

static void add_info(struct ina_info *all, const struct ina_info *one)
{
	if (one->state == INA_STATE_FAILED)
		all->state = one->state;
	all->flags &= one->flags;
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
	.abort = lanes_abort,
	.relay = lanes_relay,
	.info = lanes_info,
	.fault = lanes_fault,
	.close = lanes_close,
	.ring = lanes_ring,
};

/* By the first lane, the ranks learn the port, and of each other's failures. */
static int add_lane(const struct ina_env *env, struct ina_owner_config config,
		    struct ina_exchange *ex, struct lanes *lanes)
{
	struct ina_owner **lane = &lanes->lane[lanes->owner.lanes];
	int claim = -1;
	int err = ina_root_choose_port(env, ex, &config.job.root, &claim);

	err = err ?: ina_wire_open(env, &config, lane, ex->error);
	ina_fd_close(&claim);
	if (err)
		return err;
	lanes->owner.lanes++;
	lanes->owner.direct &= (*lane)->direct;
	return ina_exchange(ex, ina_wire_check(env, *lane, ex->error), NULL, 0);
}

int ina_lanes_open(const struct ina_env *env,
		   const struct ina_owner_config *config,
		   struct ina_owner **flow, char error[INA_ERROR_BYTES])
{
	struct ina_exchange *ex = calloc(1, sizeof(*ex));
	struct lanes *lanes = calloc(1, sizeof(*lanes));
	int err = 0;

	if (!ex || !lanes) {
		free(ex);
		free(lanes);
		return ina_explain(error, -ENOMEM, "out of memory");
	}
	ex->rank = config->rank;
	ex->size = config->job.size;
	ex->flow = *flow;
	lanes->lane[0] = *flow;
	lanes->ops = lanes_ops;
	lanes->ops.name = (*flow)->ops->name;
	lanes->owner = **flow;
	lanes->owner.ops = &lanes->ops;
	lanes->owner.lanes = 1;
	while (!err && lanes->owner.lanes < env->lanes)
		err = add_lane(env, *config, ex, lanes);
	if (err) {
		strcpy(error, ex->error);
		close_from(lanes, 1);
	} else {
		*flow = &lanes->owner;
	}
	free(ex);
	return err;
}
