// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The engine's thread, and what moves packets between socket and core. */

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "engine.h"
#include "util/clock.h"

#define SPINS_BEFORE_YIELD 4096
#define FILLS_BEFORE_TIMER 16
/* Calls that follow each other so closely are spared a look at the socket. */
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

/* The only other holder is an XDP program, which cannot sleep or die. */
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

static void arm(struct ina_engine *engine, u64 at)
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
	arm(engine, 1);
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
	arm(engine, ina_max(at, 1));
}

static u32 stage_of(const struct ina_host *host)
{
	u32 messages = host->memory ? host->memory->flow.messages_done : 0;

	return messages << 5 | ina_host_state(host) << 2 |
	       ina_host_finished(host) << 1 | host->hs.agreed;
}

/* The fast path sends no wake-up while it knows that the owner will look. */
static void promise_to_look(struct ina_engine *engine, u64 now)
{
	if (engine->host.memory)
		engine->host.memory->flow.woken_at = now;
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
		promise_to_look(engine, now);
		ina_engine_unlock_flow(engine);
		send_collected(engine);
		ina_engine_lock_flow(engine);
	}
	if (engine->busy_polling)
		promise_to_look(engine, now);
}

/*
 * Only a fault ends a wait without a datagram, and only this ends a sleep on the
 * socket. Datagrams still arrive afterwards, and the thread fetches them by timer.
 */
static void wake_caller(struct ina_engine *engine)
{
	engine->shut = true;
	shutdown(engine->udp, SHUT_RD);
	ina_engine_wake_thread(engine);
}

void ina_engine_pump(struct ina_engine *engine)
{
	u32 stage;

	ina_engine_lock_flow(engine);
	collect(engine);
	stage = stage_of(&engine->host);
	ina_engine_unlock_flow(engine);
	send_collected(engine);
	arm(engine, engine->host.timer_at);
	if (stage == engine->stage)
		return;
	__atomic_store_n(&engine->stage, stage, __ATOMIC_RELAXED);
	if (engine->caller_sleeps)
		wake_caller(engine);
	if (engine->waiters)
		syscall(SYS_futex, &engine->stage, FUTEX_WAKE_PRIVATE,
			engine->waiters, NULL, NULL, 0);
}

/*
 * With no time-out of its own, the futex is restarted or not as the signal's
 * handler asks. The deadline is the flow's, kept by the engine's thread.
 */
int ina_engine_sleep(struct ina_engine *engine)
{
	u32 stage = engine->stage;
	bool interrupted;

	engine->waiters++;
	pthread_mutex_unlock(&engine->mutex);
	interrupted = syscall(SYS_futex, &engine->stage, FUTEX_WAIT_PRIVATE,
			      stage, NULL, NULL, 0) &&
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

int ina_engine_fit_route(struct ina_engine *engine, const struct ina_addr *to)
{
	struct ina_handshake *hs = &engine->host.hs;
	struct ina_addr source;
	int mtu = ina_udp_route(to, engine->ifname, &source);

	if (mtu > 0)
		hs->payload = ina_min(
			hs->payload,
			ina_max(ina_payload_for_mtu(mtu, ina_addr_is_v4(to)),
				INA_PAYLOAD_MIN));
	return mtu;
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
		/* Ranks are admitted before there is a flow to lock. */
		if (ina_host_input(&engine->host, packet, size, from,
				   arrived->ce, now))
			ina_engine_fit_route(engine, from);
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

/*
 * A time-out must not be taken for datagrams that only wait to be read. False if
 * some wait for a caller that has yet to get a CPU.
 */
static bool read_before_timer(struct ina_engine *engine)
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
	read_before_timer(engine);
	ina_engine_pump(engine);
}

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

		if (!must_read_first(engine) || read_before_timer(engine))
			ina_engine_pump(engine);
		else
			arm(engine, ina_now_ns() + INA_STANDBY);
		if (engine->wants_agent && engine->agent < 0)
			arm(engine, engine->agent_retry_at);
		if (engine->shut) {
			fds[0].fd = -1;
			arm(engine, ina_now_ns() + INA_STANDBY);
		} else if (standing_by(engine)) {
			fds[0].fd = -1;
			arm(engine, engine->standby_until);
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
