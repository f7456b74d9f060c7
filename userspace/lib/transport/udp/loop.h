/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Moves packets between the engine's socket and the core. All with the engine's
 * mutex.
 */
#ifndef INA_LIB_TRANSPORT_UDP_LOOP_H
#define INA_LIB_TRANSPORT_UDP_LOOP_H

#include "engine.h"

/*
 * Whether XDP may take the flow's packets now. If not, the engine sends in
 * batches.
 */
bool ina_engine_beside_xdp(const struct ina_engine *engine);

/*
 * Keeps XDP out of the flow. It spins, since XDP cannot sleep or die with the
 * lock.
 */
void ina_engine_lock_flow(struct ina_engine *engine);

void ina_engine_unlock_flow(struct ina_engine *engine);

/* Makes the timer fire no later than @at. */
void ina_engine_arm(struct ina_engine *engine, u64 at);

/* Makes the engine's thread run its loop once. */
void ina_engine_wake_thread(struct ina_engine *engine);

/* Has the thread take the socket back after @span, unless a caller returns first. */
void ina_engine_stand_by(struct ina_engine *engine, u64 span);

/* Sends all that is due, sets the timer, and wakes those who wait. */
void ina_engine_pump(struct ina_engine *engine);

/*
 * Drops the mutex until the flow makes progress. Returns 0 or -EINTR. The wait
 * has no time-out, so SA_RESTART applies to it; the engine's thread keeps the
 * flow's deadline.
 */
int ina_engine_sleep(struct ina_engine *engine);

void ina_engine_info(struct ina_engine *engine, struct ina_info *info);

/* Passes the datagrams in engine->in to the core. */
void ina_engine_take_inbox(struct ina_engine *engine);

/*
 * Reads one inbox of datagrams without blocking, and handles them. False if
 * there were none.
 */
bool ina_engine_receive(struct ina_engine *engine);

/*
 * Reads the socket before timers run, so that unread datagrams do not cause a
 * time-out. False if some are waiting for a sleeping caller that has yet to get
 * a CPU; the timers must then wait.
 */
bool ina_engine_read_before_timer(struct ina_engine *engine);

/*
 * Before a post to an idle flow: handles what has arrived meanwhile, such as an
 * abort.
 */
void ina_engine_resume(struct ina_engine *engine);

#endif /* INA_LIB_TRANSPORT_UDP_LOOP_H */
