// SPDX-License-Identifier: GPL-2.0
/* The list of flows, from connect() until they end, and their UDP ports. */
#include <linux/ina_netlink.h>
#include <linux/random.h>

#include "internal.h"

DEFINE_MUTEX(ina_mutex);
DEFINE_XARRAY_ALLOC1(ina_flows);
struct workqueue_struct *ina_workqueue;

static u32 ina_next_id;
static u64 ina_ended_totals[sizeof(struct ina_counters) / sizeof(u64)];

static u64 ina_flows_count(struct ina_sock *isk, unsigned int counter)
{
	u64 count;

	ina_owner_lock(isk);
	count = ((u64 *)ina_host_counters(&isk->host))[counter];
	ina_owner_unlock(isk);
	return count;
}

u64 ina_flows_total(unsigned int counter)
{
	struct ina_sock *isk;
	unsigned long id;
	u64 total;

	mutex_lock(&ina_mutex);
	total = ina_ended_totals[counter];
	xa_for_each(&ina_flows, id, isk)
		total += ina_flows_count(isk, counter);
	mutex_unlock(&ina_mutex);
	return total;
}

static bool ina_same_port(const struct ina_sock *a, const struct ina_sock *b)
{
	return net_eq(ina_net(a), ina_net(b)) && a->v4 == b->v4 &&
	       a->local.port == b->local.port;
}

static bool ina_flows_port_ending(const struct ina_sock *heir)
{
	struct ina_sock *isk;
	unsigned long id;
	bool ending;

	xa_for_each(&ina_flows, id, isk) {
		if (!isk->udp || !ina_same_port(isk, heir))
			continue;
		ina_owner_lock(isk);
		ending = ina_owner_state(isk) > INA_STATE_OPEN;
		ina_owner_unlock(isk);
		if (ending)
			return true;
	}
	return false;
}

/* A job's last run keeps the port while its ranks may still lack results. */
static int ina_flows_take_root_port(struct ina_sock *isk)
{
	int err = ina_udp_open(isk, isk->job.root.port);

	isk->awaits_port = err == -EADDRINUSE && ina_flows_port_ending(isk);
	if (!err || isk->awaits_port)
		return 0;
	return ina_complain(
		isk, err, "rank 0 cannot bind UDP port %u%s",
		ntohs(isk->job.root.port),
		err == -EADDRINUSE ?
			"; has another process taken rank 0, or another job that port?" :
			"");
}

static int ina_flows_take_any_port(struct ina_sock *isk)
{
	u32 first = ina_first_rank_port(&isk->tune);
	u32 count = isk->tune.port_max + 1 - first;
	u32 start = get_random_u32() % count;
	int err = -EADDRINUSE;

	for (u32 i = 0; i < count && err == -EADDRINUSE; i++) {
		err = ina_udp_open(isk, htons(first + (start + i) % count));
		cond_resched();
	}
	if (err == -EADDRINUSE)
		return ina_complain(
			isk, -EADDRNOTAVAIL,
			"UDP ports %u to %u are all taken; raise port_max in /sys/kernel/ina/tunables",
			first, isk->tune.port_max);
	return err ? ina_complain(isk, err, "cannot open a UDP socket") : 0;
}

int ina_flows_add(struct ina_sock *isk)
{
	int err;

	lockdep_assert_held(&ina_mutex);
	err = xa_alloc_cyclic(&ina_flows, &isk->id, NULL, xa_limit_31b,
			      &ina_next_id, GFP_KERNEL);
	if (err < 0)
		return ina_complain(isk, -ENOMEM, "no memory to list the flow");
	if (isk->job.size == 1)
		err = 0;
	else if (isk->host.hs.rank)
		err = ina_flows_take_any_port(isk);
	else
		err = ina_flows_take_root_port(isk);
	if (err) {
		xa_erase(&ina_flows, isk->id);
		return err;
	}
	sock_hold(&isk->sk);
	refcount_inc(&isk->pages_users);
	isk->pid = get_pid(task_tgid(current));
	xa_store(&ina_flows, isk->id, isk, GFP_KERNEL);
	return 0;
}

static void ina_flows_bequeath_port(const struct ina_sock *ended)
{
	struct ina_sock *isk;
	unsigned long id;
	int err;

	xa_for_each(&ina_flows, id, isk) {
		if (!isk->awaits_port || !ina_same_port(isk, ended))
			continue;
		isk->awaits_port = false;
		err = ina_udp_open(isk, isk->job.root.port);
		if (!err)
			continue;
		ina_owner_lock(isk);
		ina_owner_break(
			isk, -err,
			"rank 0 cannot bind the root's UDP port; has another process taken rank 0?");
		ina_owner_unlock(isk);
	}
}

void ina_flows_retire(struct work_struct *work)
{
	struct ina_sock *isk = container_of(work, struct ina_sock, retire_work);

	mutex_lock(&ina_mutex);
	isk->awaits_port = false;
	mutex_unlock(&ina_mutex);

	hrtimer_cancel(&isk->timer);
	cancel_work_sync(&isk->drain_work);
	flush_work(&isk->announce_work);
	ina_batch_free(&isk->batches);
	/* Before the port can be taken again, for those who go by addresses. */
	if (isk->announced)
		ina_netlink_notify(ina_net(isk), INA_CMD_FLOW_DEL_NTF, isk->id);
	ina_udp_close(isk);

	mutex_lock(&ina_mutex);
	xa_erase(&ina_flows, isk->id);
	for (u32 i = 0; i < ARRAY_SIZE(ina_ended_totals); i++)
		ina_ended_totals[i] += ina_flows_count(isk, i);
	if (isk->udp)
		ina_flows_bequeath_port(isk);
	mutex_unlock(&ina_mutex);

	ina_pages_put(isk);
	sock_put(&isk->sk);
}
