// SPDX-License-Identifier: GPL-2.0
/* Sends what the core has to send, and sets the timer that it asks for. */
#include "internal.h"
#include "trace.h"

#define INA_TIMER_GAP_MIN (20 * INA_US)
/* Packets sent at a stretch with BHs off. A worker sends the rest. */
#define INA_BUDGET 256

/*
 * A probe or a meeting tests what size gets through, which a batch could hide.
 * And the fast path would overtake a batch that waits, which looks like loss.
 */
static bool ina_output_sends_alone(const struct ina_sock *isk,
				   const struct ina_packet *packet)
{
	return !ina_is_transfer(packet->hdr.type) || isk->pages.pinned;
}

/*
 * Returns false if there is nothing to do. The lock is dropped to send, so
 * that input need not wait for the stack, nor XDP for the allocator.
 */
static bool ina_output_send_one(struct ina_sock *isk) __must_hold(&isk->lock)
{
	u32 size, most = ina_host_output_max(&isk->host);
	struct ina_packet *packet = ina_batch_room(&isk->batches, most);
	u64 now = ktime_get_ns();
	bool advanced, alone;
	struct ina_addr to;

	/* Without memory the packet is lost, and time still passes. */
	size = ina_host_output(&isk->host, packet ?: &isk->scratch, &to, now);
	ina_owner_report(isk);
	advanced = ina_owner_advance(isk, now);
	if (!size || !packet)
		return size || advanced;
	isk->batches.from = isk->local;
	alone = ina_output_sends_alone(isk, packet);

	__ina_owner_unlock(isk);
	trace_ina_packet_out(isk, &packet->hdr, size, &to);
	ina_batch_add(isk, size, &to, alone);
	ina_batch_room(&isk->batches, most);
	__ina_owner_lock(isk);
	return true;
}

/* Returns true if it has dropped the lock, so that there may be new work. */
static bool ina_output_flush(struct ina_sock *isk) __must_hold(&isk->lock)
{
	if (!isk->batches.count)
		return false;
	__ina_owner_unlock(isk);
	ina_batch_flush(isk);
	__ina_owner_lock(isk);
	return true;
}

/* A timer that is early is left alone: moving it costs more than it does. */
static void ina_output_arm(struct ina_sock *isk)
{
	u64 at = isk->host.timer_at;

	if (ina_owner_waiting(isk))
		at = min(at, isk->offer_until);
	if (at >= isk->armed_at)
		return;
	isk->armed_at = at;
	at = ina_max(at, ktime_get_ns() + INA_TIMER_GAP_MIN);
	hrtimer_start(&isk->timer, ns_to_ktime(at), HRTIMER_MODE_ABS_SOFT);
}

static void ina_output_drain(struct ina_sock *isk) __must_hold(&isk->lock)
{
	int budget = INA_BUDGET;

	isk->draining = true;
	do {
		while (budget && !isk->broken && ina_output_send_one(isk))
			budget--;
	} while (ina_output_flush(isk));
	isk->draining = false;
	if (!budget) {
		queue_work(ina_workqueue, &isk->drain_work);
	} else if (isk->broken || ina_host_finished(&isk->host)) {
		WRITE_ONCE(isk->ended, true);
		queue_work(ina_workqueue, &isk->retire_work);
	} else {
		ina_output_arm(isk);
	}
}

/* Follows any change to the flow. One CPU at a time sends, to keep order. */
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

	ina_owner_lock(isk);
	isk->armed_at = INA_NEVER;
	ina_owner_run_unlock(isk);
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
	isk->armed_at = INA_NEVER;
	hrtimer_setup(&isk->timer, ina_output_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_SOFT);
	INIT_WORK(&isk->drain_work, ina_output_drain_work);
}
