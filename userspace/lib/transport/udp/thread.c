// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <poll.h>
#include <unistd.h>

#include "agent.h"
#include "loop.h"
#include "ports.h"
#include "thread.h"
#include "util/clock.h"

static void take_timer(struct ina_engine *engine)
{
	u64 expirations;

	if (read(engine->timer, &expirations, sizeof(expirations)) > 0)
		engine->armed_at = INA_NEVER;
}

static bool standing_by(const struct ina_engine *engine)
{
	return ina_now_ns() < engine->standby_until;
}

/* Whether the thread has work now, and has not been watching the socket. */
static bool must_read_first(const struct ina_engine *engine)
{
	return engine->shut ||
	       (standing_by(engine) && ina_now_ns() >= engine->host.timer_at);
}

void *ina_engine_thread(void *arg)
{
	struct ina_engine *engine = arg;

	pthread_mutex_lock(&engine->mutex);
	while (!engine->stop) {
		struct pollfd fds[] = {
			{ .fd = engine->udp, .events = POLLIN },
			{ .fd = engine->timer, .events = POLLIN },
			{ .fd = engine->agent, .events = POLLIN },
		};

		if (!must_read_first(engine) ||
		    ina_engine_read_before_timer(engine))
			ina_engine_pump(engine);
		else
			ina_engine_arm(engine, ina_now_ns() + INA_STANDBY);
		if (engine->wants_agent && engine->agent < 0)
			ina_engine_arm(engine, engine->agent_retry_at);
		if (engine->shut) {
			fds[0].fd = -1;
			ina_engine_arm(engine, ina_now_ns() + INA_STANDBY);
		} else if (standing_by(engine)) {
			fds[0].fd = -1;
			ina_engine_arm(engine, engine->standby_until);
		}
		pthread_mutex_unlock(&engine->mutex);
		poll(fds, sizeof(fds) / sizeof(*fds), -1);
		pthread_mutex_lock(&engine->mutex);
		ina_engine_take_icmp(engine);
		if (fds[0].revents && !standing_by(engine))
			ina_engine_receive(engine);
		if (fds[1].revents)
			take_timer(engine);
		if (fds[2].revents)
			ina_agent_serve(engine);
		ina_agent_retry(engine);
	}
	pthread_mutex_unlock(&engine->mutex);
	return NULL;
}
