// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Moves packets between the engine's socket and the core. */

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "loop.h"
#include "util/clock.h"

#define SPINS_BEFORE_YIELD 4096
#define FILLS_BEFORE_TIMER 16
/* A post this soon after the last call skips reading the socket. */
#define AWAY_BRIEFLY (20 * INA_US)

/* Whether XDP has the flow's memory too. */
static bool shared(const struct ina_engine *engine)
{
	return engine->memory_fd >= 0;
}

bool ina_engine_beside_xdp(const struct ina_engine *engine)
{
	return shared(engine) && ina_fast_in_use(&engine->host.memory->flow);
}

void ina_engine_lock_flow(struct ina_engine *engine)
{
	struct ina_memory *memory = engine->host.memory;
	unsigned int spins = 0;

	while (shared(engine) && memory &&
	       !__sync_bool_compare_and_swap(&memory->flow.lock, 0, 1))
		if (++spins % SPINS_BEFORE_YIELD == 0)
			sched_yield();
}

void ina_engine_unlock_flow(struct ina_engine *engine)
{
	if (shared(engine) && engine->host.memory)
		__sync_lock_release(&engine->host.memory->flow.lock);
}

void ina_engine_arm(struct ina_engine *engine, u64 at)
{
	struct itimerspec when = { .it_value = { at / (1000 * INA_MS),
						 at % (1000 * INA_MS) } };

	/* A timer that fires early costs less than moving it for each packet. */
	if (at >= engine->armed_at)
		return;
	engine->armed_at = at;
	timerfd_settime(engine->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

void ina_engine_wake_thread(struct ina_engine *engine)
{
	ina_engine_arm(engine, 1);
}

void ina_engine_stand_by(struct ina_engine *engine, u64 span)
{
	u64 now = ina_now_ns(), at;

	engine->standby_until = now + span;
	at = ina_min(engine->standby_until, engine->host.timer_at);
	if (engine->wants_agent && engine->agent < 0)
		at = ina_min(at, engine->agent_retry_at);
	/* Putting off a timer that is about to fire saves the thread a wake-up. */
	if (engine->armed_at > now && engine->armed_at < now + span / 4)
		engine->armed_at = INA_NEVER;
	ina_engine_arm(engine, ina_max(at, 1));
}

/* All that a waiter can wait for, packed into the futex's value. */
static u32 progress_of(const struct ina_host *host)
{
	u32 messages = host->memory ? host->memory->flow.messages_done : 0;

	return messages << 5 | ina_host_state(host) << 2 |
	       ina_host_finished(host) << 1 | host->hs.agreed;
}

static void send_collected(struct ina_engine *engine)
{
	ina_outbox_send(&engine->out);
	engine->out_bytes = 0;
}

/* Whether the fast path may send now, and so overtake what is collected. */
static bool racing(const struct ina_engine *engine)
{
	return ina_engine_beside_xdp(engine) &&
	       engine->host.memory->flow.on_link;
}

/* Puts a datagram in the outbox, for each rank it is due to. False: send now. */
static bool queue(struct ina_engine *engine, const struct ina_packet *packet,
		  u32 size, struct ina_addr *to)
{
	bool room;

	engine->out_bytes += size;
	do {
		room = ina_outbox_add(&engine->out, packet, size, NULL, to);
		/* A box that is full would send by itself, under the lock. */
		if (ina_engine_beside_xdp(engine) &&
		    engine->out.count == INA_OUTBOX_BATCHES)
			return false;
	} while (ina_host_output_again(&engine->host, packet, to));
	return room && !ina_block_ends_with(&engine->host, &packet->hdr);
}

/* Moves what the core has to send into the outbox. False if there may be more. */
static bool collect_some(struct ina_engine *engine, u64 now)
{
	bool alone = racing(engine);
	struct ina_addr to;

	while (engine->out_bytes + sizeof(struct ina_packet) <=
	       sizeof(engine->out_data)) {
		struct ina_packet *packet =
			(void *)engine->out_data + engine->out_bytes;
		u32 size = ina_host_output(&engine->host, packet, &to, now);

		if (!size)
			return !ina_engine_beside_xdp(engine) ||
			       !engine->out_bytes;
		if (!queue(engine, packet, size, &to) || alone)
			break;
		if (!ina_engine_beside_xdp(engine))
			continue;
		/* XDP gives up on a lock that is held for long. */
		ina_engine_unlock_flow(engine);
		ina_engine_lock_flow(engine);
		now = ina_now_ns();
	}
	return false;
}

/* The flow's lock is held on entry and on return. */
static void collect(struct ina_engine *engine)
{
	u64 now;

	while (!collect_some(engine, now = ina_now_ns())) {
		ina_host_suppress_wakeups(&engine->host, now);
		ina_engine_unlock_flow(engine);
		send_collected(engine);
		ina_engine_lock_flow(engine);
	}
	if (engine->busy_polling)
		ina_host_suppress_wakeups(&engine->host, now);
}

/*
 * Wakes a caller that sleeps on the socket, for a fault that no datagram
 * brought. Only shutdown() can do that. Datagrams still arrive afterwards, and
 * the thread reads them by timer.
 */
static void wake_caller(struct ina_engine *engine)
{
	engine->shut = true;
	shutdown(engine->udp, SHUT_RD);
	ina_engine_wake_thread(engine);
}

void ina_engine_pump(struct ina_engine *engine)
{
	u32 progress;

	ina_engine_lock_flow(engine);
	collect(engine);
	progress = progress_of(&engine->host);
	ina_engine_unlock_flow(engine);
	send_collected(engine);
	ina_engine_arm(engine, engine->host.timer_at);
	if (progress == engine->progress)
		return;
	__atomic_store_n(&engine->progress, progress, __ATOMIC_RELAXED);
	if (engine->caller_sleeps)
		wake_caller(engine);
	if (engine->waiters)
		syscall(SYS_futex, &engine->progress, FUTEX_WAKE_PRIVATE,
			engine->waiters, NULL, NULL, 0);
}

int ina_engine_sleep(struct ina_engine *engine)
{
	u32 progress = engine->progress;
	bool interrupted;

	engine->waiters++;
	pthread_mutex_unlock(&engine->mutex);
	interrupted = syscall(SYS_futex, &engine->progress, FUTEX_WAIT_PRIVATE,
			      progress, NULL, NULL, 0) &&
		      errno == EINTR;
	pthread_mutex_lock(&engine->mutex);
	engine->waiters--;
	return interrupted ? -EINTR : 0;
}

void ina_engine_info(struct ina_engine *engine, struct ina_info *info)
{
	ina_engine_lock_flow(engine);
	ina_host_info(&engine->host, info);
	ina_engine_unlock_flow(engine);
	if (!engine->fast)
		info->flags &= ~INA_INFO_FAST_PATH;
	info->local = engine->local;
}

/* At rank 0: lowers the payload to what the route to a new rank at @to carries. */
static void fit_route(struct ina_engine *engine, const struct ina_addr *to)
{
	struct ina_addr source;
	int mtu = ina_udp_route(to, engine->ifname, &source);

	if (mtu > 0)
		ina_host_limit_mtu(&engine->host, mtu);
}

static void take_batch(struct ina_engine *engine, struct ina_arrived *arrived)
{
	const struct ina_addr *from = &arrived->batch.remote;
	u64 now = ina_now_ns();
	struct ina_packet *packet;
	u32 size;

	while ((packet = ina_arrived_next(arrived, &size))) {
		ina_engine_lock_flow(engine);
		/* The fast path's times must not be later than the owner's. */
		if (ina_engine_beside_xdp(engine))
			now = ina_now_ns();
		/*
		 * Only the handshake admits ranks, so no flow lock is held for
		 * this system call.
		 */
		if (ina_host_input(&engine->host, packet, size, from,
				   arrived->ce, now))
			fit_route(engine, from);
		if (ina_engine_beside_xdp(engine) || engine->host.reply_due ||
		    arrived->taken >= arrived->batch.bytes)
			collect(engine);
		ina_engine_unlock_flow(engine);
	}
}

void ina_engine_take_inbox(struct ina_engine *engine)
{
	for (unsigned int i = 0; i < engine->in.count; i++)
		if (!engine->shut || engine->in.arrived[i].batch.bytes)
			take_batch(engine, &engine->in.arrived[i]);
}

bool ina_engine_receive(struct ina_engine *engine)
{
	if (!ina_inbox_fill(&engine->in, engine->udp, MSG_DONTWAIT))
		return false;
	ina_engine_take_inbox(engine);
	return true;
}

bool ina_engine_read_before_timer(struct ina_engine *engine)
{
	struct pollfd socket = { .fd = engine->udp, .events = POLLIN };

	if (engine->caller_sleeps)
		return poll(&socket, 1, 0) < 1;
	for (int i = 0; i < FILLS_BEFORE_TIMER && ina_engine_receive(engine);
	     i++)
		;
	return true;
}

void ina_engine_resume(struct ina_engine *engine)
{
	u64 now = ina_now_ns();

	if (ina_flow_busy(&engine->host.memory->flow) ||
	    now + INA_STANDBY < engine->standby_until + AWAY_BRIEFLY)
		return;
	ina_engine_read_before_timer(engine);
	ina_engine_pump(engine);
}
