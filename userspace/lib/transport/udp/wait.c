// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A caller that waits for a result does the engine's work itself, since waking
 * the engine's thread for it to wake the caller costs more than a small message
 * does. For a small message it busy-polls, on a CPU that nothing else wants.
 * Otherwise it sleeps on the socket.
 */
#include <errno.h>
#include <sched.h>

#include "loop.h"
#include "util/clock.h"
#include "wait.h"

/* Busy-poll limit. This many polls cost about as much as two sleeps and wake-ups. */
#define POLLS_MAX 128
/* Busy-poll up to this many fragments. With XDP a poll needs no system call. */
#define SMALL_FRAGMENTS 4
#define SMALL_FRAGMENTS_FAST 64
/* A yield this long means that the CPU is contended. Busy-polling then pauses. */
#define CONTENDED_YIELD (2 * INA_MS)
#define CONTENDED_FOR (20 * INA_MS)

/*
 * The next two read the flow without its lock, which would keep XDP out, so they
 * are hints.
 */

static bool result_awaited(const struct ina_flow *flow)
{
	return __atomic_load_n(&flow->messages_done, __ATOMIC_RELAXED) ==
		       flow->messages_taken &&
	       flow->state == INA_STATE_OPEN;
}

static bool work_due(const struct ina_flow *flow)
{
	return flow->events_pending || flow->stage.due ||
	       ina_queue_len(&flow->replies) || ina_queue_len(&flow->repairs) ||
	       ina_sender_room(flow);
}

/* Lets any other thread have the CPU. False if one kept it. */
static bool yield(struct ina_engine *engine)
{
	u64 before = ina_now_ns(), after;

	pthread_mutex_unlock(&engine->mutex);
	sched_yield();
	pthread_mutex_lock(&engine->mutex);
	after = ina_now_ns();
	if (after - before < CONTENDED_YIELD)
		return true;
	engine->contended_until = after + CONTENDED_FOR;
	return false;
}

static void busy_poll(struct ina_engine *engine, struct ina_flow *flow)
{
	bool fast = ina_engine_beside_xdp(engine);
	u32 small = fast ? SMALL_FRAGMENTS_FAST : SMALL_FRAGMENTS;

	if (flow->posted - flow->una > small ||
	    ina_now_ns() < engine->contended_until)
		return;
	engine->busy_polling = true;
	if (fast)
		ina_engine_pump(engine);
	for (int i = 0; i < POLLS_MAX && result_awaited(flow) && yield(engine);
	     i++)
		if (ina_engine_receive(engine) || work_due(flow))
			ina_engine_pump(engine);
	engine->busy_polling = false;
	ina_engine_pump(engine);
}

/*
 * With no time-out of its own, the call is restarted or not as a signal's handler
 * asks. The deadline is the flow's, kept by the engine's thread. 0, or -EINTR.
 */
static int sleep_on_socket(struct ina_engine *engine)
{
	bool interrupted;

	engine->caller_sleeps = true;
	pthread_mutex_unlock(&engine->mutex);
	interrupted =
		!ina_inbox_fill(&engine->in, engine->udp, MSG_WAITFORONE) &&
		errno == EINTR;
	pthread_mutex_lock(&engine->mutex);
	engine->caller_sleeps = false;
	ina_engine_take_inbox(engine);
	ina_engine_pump(engine);
	return interrupted ? -EINTR : 0;
}

int ina_engine_work_until_result(struct ina_engine *engine)
{
	struct ina_flow *flow = &engine->host.memory->flow;
	int err = 0;

	if (engine->delegated || !result_awaited(flow))
		return 0;
	engine->standby_until = INA_NEVER;
	busy_poll(engine, flow);
	/* XDP may end a message and send up no datagram. */
	while (!err && !ina_engine_beside_xdp(engine) && !engine->shut &&
	       result_awaited(flow))
		err = sleep_on_socket(engine);
	ina_engine_stand_by(engine, result_awaited(flow) ? 0 : INA_STANDBY);
	return err;
}

bool ina_engine_poll(struct ina_engine *engine)
{
	struct ina_flow *flow = &engine->host.memory->flow;

	if (engine->delegated)
		return !result_awaited(flow);
	if (result_awaited(flow) &&
	    (ina_engine_receive(engine) || work_due(flow)))
		ina_engine_pump(engine);
	ina_engine_stand_by(engine, INA_STANDBY);
	return !result_awaited(flow);
}
