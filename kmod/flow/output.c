// SPDX-License-Identifier: GPL-2.0
/* Sends what the core has to send, and sets the timer that it asks for. */
#include "lock.h"
#include "output.h"
#include "owner.h"
#include "sock.h"
#include "state.h"
#include "trace.h"
#include "udp/batch.h"
#include "udp/udp.h"

#define INA_TIMER_GAP_MIN (20 * INA_US)
/* Datagrams sent at a stretch with BHs off. A worker sends the rest. */
#define INA_BUDGET 256
/* Up to this many more may follow, to finish a block. */
#define INA_OVERRUN 64
/* Overwritten shared memory can make each datagram slow, so time is limited too. */
#define INA_BUDGET_TIME (2 * INA_MS)

/* If XDP has the flow meanwhile, the caller goes on with isk->lock alone. */
static void ina_output_relock(struct ina_sock *isk) __acquires(&isk->lock)
{
	spin_lock(&isk->lock);
	ina_owner_try_flow(isk);
}

/* No packet enters the stack under the lock, so that input need not wait. */
static void ina_output_send(struct ina_sock *isk) __must_hold(&isk->lock)
{
	__ina_owner_unlock(isk);
	ina_batch_send(isk);
	ina_output_relock(isk);
}

/*
 * Sends at once, since the fast path would overtake a batch that waits, which
 * looks like loss. XDP is not to wait for the allocator either.
 */
static void ina_output_beside_xdp(struct ina_sock *isk,
				  const struct ina_packet *packet, u32 size,
				  const struct ina_addr *to)
	__must_hold(&isk->lock)
{
	u32 most = ina_host_output_max(isk->host);

	__ina_owner_unlock(isk);
	trace_ina_packet_out(isk, &packet->hdr, size, to);
	ina_batch_add(&isk->batches, packet, size, to);
	ina_batch_close_all(&isk->batches);
	ina_batch_send(isk);
	ina_batch_room(&isk->batches, most);
	ina_output_relock(isk);
}

/* Adds @packet to the batch of each rank that it is due to, and counts those. */
static int ina_output_batch(struct ina_sock *isk,
			    const struct ina_packet *packet, u32 size,
			    struct ina_addr *to)
{
	/* A probe or a ping tests what size gets through; a batch could hide it. */
	bool alone = !ina_is_transfer(packet->hdr.type);
	int count = 0;

	if (alone)
		ina_batch_close_all(&isk->batches);
	do {
		trace_ina_packet_out(isk, &packet->hdr, size, to);
		ina_batch_add(&isk->batches, packet, size, to);
		count++;
	} while (count < INA_RANKS_MAX &&
		 ina_host_output_again(isk->host, packet, to));
	if (alone || ina_block_ends_with(isk->host, &packet->hdr))
		ina_batch_close_all(&isk->batches);
	return count;
}

/* A full send buffer stops the output, but only between blocks. Timers still run. */
static bool ina_output_may_send(struct ina_sock *isk)
{
	return !isk->host->memory || ina_block_unfinished(isk->host) ||
	       ina_udp_has_room(isk);
}

/* Takes the core's next datagram. Returns its cost in budget; 0 if idle. */
static int ina_output_next(struct ina_sock *isk, u64 now)
	__must_hold(&isk->lock)
{
	u32 size = 0, most = ina_host_output_max(isk->host);
	struct ina_packet *packet = ina_batch_room(&isk->batches, most);
	struct ina_addr to;
	bool advanced;

	/*
	 * Without memory the packet is written to scratch and lost, so that
	 * timers still run.
	 */
	if (ina_output_may_send(isk))
		size = ina_host_output(isk->host, packet ?: &isk->scratch, &to,
				       now);
	else
		ina_host_keep_time(isk->host, now);
	ina_owner_report(isk);
	advanced = ina_owner_advance(isk, now);
	if (!size || !packet)
		return size || advanced;
	isk->batches.from = isk->local;
	isk->batches.dscp = isk->host->tune.dscp;
	if (!ina_owner_beside_xdp(isk))
		return ina_output_batch(isk, packet, size, &to);
	ina_output_beside_xdp(isk, packet, size, &to);
	return 1;
}

/* Whether to stop: for XDP, or for the budget once that cuts no block in two. */
static bool ina_output_may_pause(const struct ina_sock *isk, int budget)
{
	return !ina_owner_has_flow(isk) ||
	       budget <=
		       (skb_queue_empty(&isk->batches.open) ? 0 : -INA_OVERRUN);
}

/* Sends until the core has nothing more. False if it pauses first. */
static bool ina_output_send_all(struct ina_sock *isk) __must_hold(&isk->lock)
{
	struct ina_batches *batches = &isk->batches;
	u64 now = ktime_get_ns(), end = now + INA_BUDGET_TIME;
	int budget = INA_BUDGET;

	for (;;) {
		bool pause = ina_output_may_pause(isk, budget);
		int cost = pause || isk->broken ? 0 : ina_output_next(isk, now);

		budget -= cost;
		if (!cost)
			ina_batch_close_all(batches);
		/* The lock is kept while a batch is being filled. */
		if (!skb_queue_empty(&batches->open))
			continue;
		/* Once it has been dropped, there may be new work. */
		if (!skb_queue_empty(&batches->closed))
			ina_output_send(isk);
		else if (!cost)
			return !pause;
		now = ktime_get_ns();
		if (isk->pages.pinned && now > end)
			budget = 0;
	}
}

/*
 * Sets the timer. One that is set too early is left alone, since moving it costs
 * more than a needless expiry.
 */
static void ina_output_arm(struct ina_sock *isk)
{
	u64 at = min(isk->host->timer_at, ina_owner_deadline(isk));

	if (at >= isk->armed_at)
		return;
	isk->armed_at = at;
	at = clamp_t(u64, at, ktime_get_ns() + INA_TIMER_GAP_MIN, KTIME_MAX);
	hrtimer_start(&isk->timer, ns_to_ktime(at), HRTIMER_MODE_ABS_SOFT);
}

static void ina_output_drain(struct ina_sock *isk) __must_hold(&isk->lock)
{
	bool idle;

	isk->draining = true;
	idle = ina_output_send_all(isk);
	isk->draining = false;
	if (!idle) {
		queue_work(ina_workqueue, &isk->drain_work);
	} else if (isk->broken || (isk->state > INA_STATE_CLOSING &&
				   ina_host_finished(isk->host))) {
		WRITE_ONCE(isk->ended, true);
		queue_work(ina_workqueue, &isk->retire_work);
	} else {
		ina_output_arm(isk);
	}
}

void ina_owner_run_unlock(struct ina_sock *isk) __releases(&isk->lock)
{
	if (isk->connected && !isk->ended) {
		ina_owner_report(isk);
		if (!isk->draining)
			ina_output_drain(isk);
	}
	ina_owner_unlock(isk);
}

static enum hrtimer_restart ina_output_timer(struct hrtimer *timer)
{
	struct ina_sock *isk = container_of(timer, struct ina_sock, timer);

	spin_lock_bh(&isk->lock);
	isk->armed_at = INA_NEVER;
	if (ina_owner_try_flow(isk)) {
		ina_owner_run_unlock(isk);
	} else {
		queue_work(ina_workqueue, &isk->drain_work);
		ina_owner_unlock(isk);
	}
	return HRTIMER_NORESTART;
}

static void ina_output_drain_work(struct work_struct *work)
{
	struct ina_sock *isk = container_of(work, struct ina_sock, drain_work);

	ina_owner_lock(isk);
	ina_owner_run_unlock(isk);
}

void ina_output_init(struct ina_sock *isk)
{
	ina_batch_init(&isk->batches);
	isk->armed_at = INA_NEVER;
	hrtimer_setup(&isk->timer, ina_output_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_SOFT);
	INIT_WORK(&isk->drain_work, ina_output_drain_work);
}
