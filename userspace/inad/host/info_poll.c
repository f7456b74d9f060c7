// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "flow.h"
#include "info_poll.h"

/* An engine whose process is stopped never answers. */
#define POLL_TIMEOUT (250 * INA_MS)

static LIST_HEAD(, info_poll) polls;

void info_polls_check(void)
{
	struct info_poll *poll;
	struct flow *flow;

	LIST_FOREACH(poll, &polls, link) {
		LIST_FOREACH(flow, &flows, link)
			if (flow_visible(flow, poll->uid) &&
			    flow->info_at < poll->started_at)
				break;
		if (!flow)
			ina_timer_by(&poll->timer, ina_now_ns());
	}
}

void flow_set_info(struct flow *flow, const struct ina_info *info,
		   const struct ina_spread_info *spread)
{
	flow->info = *info;
	flow->spread = *spread;
	flow->info_at = ina_now_ns();
	info_polls_check();
}

void info_poll_stop(struct info_poll *poll)
{
	if (!poll->started_at)
		return;
	ina_timer_stop(&poll->timer);
	LIST_REMOVE(poll, link);
	poll->started_at = 0;
}

static void finish_poll(struct ina_timer *timer)
{
	struct info_poll *poll = container_of(timer, struct info_poll, timer);

	info_poll_stop(poll);
	poll->done(poll);
}

void info_poll_start(struct info_poll *poll, u32 uid,
		     void (*done)(struct info_poll *poll))
{
	u64 start = ina_now_ns();
	struct flow *flow;

	LIST_FOREACH(flow, &flows, link)
		if (flow_visible(flow, uid))
			flow->owner->ask(flow);
	*poll = (struct info_poll){ .timer.fire = finish_poll,
				    .uid = uid,
				    .started_at = start,
				    .done = done };
	LIST_INSERT_HEAD(&polls, poll, link);
	ina_timer_by(&poll->timer, start + POLL_TIMEOUT);
	info_polls_check();
}
