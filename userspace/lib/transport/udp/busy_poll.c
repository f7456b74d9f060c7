// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Waking the engine's thread, for it to wake the caller, takes longer than a
 * small message does. The fast path leaves a result in the ring by itself, so a
 * caller watches for that for a moment, on a CPU that nothing else wants.
 */
#include <sched.h>

#include "engine.h"

/* So many looks cost about as much CPU as two threads' sleeping and waking. */
#define LOOKS 128
#define FRAGMENTS_MAX 64
/* A yield that lasts so long went to a thread that does not yield in turn. */
#define CROWDED_YIELD (2 * INA_MS)
#define CROWDED_FOR (20 * INA_MS)

/* These two are hints: a caller that kept taking the lock would shut XDP out. */

static bool result_awaited(const struct ina_flow *flow)
{
	return __atomic_load_n(&flow->messages_done, __ATOMIC_RELAXED) ==
		       flow->messages_taken &&
	       flow->state == INA_STATE_OPEN;
}

static bool work_due(const struct ina_flow *flow)
{
	return flow->news || ina_queue_len(&flow->replies) ||
	       ina_queue_len(&flow->repairs) || ina_sender_room(flow);
}

/* Lets any other thread have the CPU. False if one kept it. */
static bool give_way(struct ina_engine *engine)
{
	u64 before = ina_engine_now(), after;

	pthread_mutex_unlock(&engine->mutex);
	sched_yield();
	pthread_mutex_lock(&engine->mutex);
	after = ina_engine_now();
	if (after - before < CROWDED_YIELD)
		return true;
	engine->crowded_until = after + CROWDED_FOR;
	return false;
}

void ina_engine_attend(struct ina_engine *engine)
{
	struct ina_flow *flow = &engine->host.memory->flow;

	if (!engine->fast || !result_awaited(flow) ||
	    flow->posted - flow->una > FRAGMENTS_MAX ||
	    ina_engine_now() < engine->crowded_until)
		return;
	engine->attended = true;
	for (int look = 0; look < LOOKS && result_awaited(flow); look++) {
		if (!look || work_due(flow))
			ina_engine_pump(engine);
		if (!give_way(engine))
			break;
	}
	engine->attended = false;
	ina_engine_pump(engine);
}
