// SPDX-License-Identifier: GPL-2.0
/* The list of flows, from connect() until they end. */
#include <linux/ina_netlink.h>

#include "flows.h"
#include "genl.h"
#include "pages.h"
#include "ports.h"
#include "receive.h"
#include "sock.h"
#include "udp/batch.h"
#include "udp/udp.h"
#include "users.h"

static u32 ina_next_id;
static u64 ina_ended_totals[sizeof(struct ina_counters) / sizeof(u64)];

static u64 ina_flows_count(struct ina_sock *isk, unsigned int counter)
{
	u64 count;

	spin_lock_bh(&isk->lock);
	count = ((u64 *)ina_host_counters(isk->host))[counter];
	spin_unlock_bh(&isk->lock);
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

/* Whether the flow's user has another flow of its job in the list. */
static bool ina_flows_have_job(const struct ina_sock *flow)
{
	struct ina_sock *isk;
	unsigned long id;

	xa_for_each(&ina_flows, id, isk)
		if (isk->user == flow->user &&
		    net_eq(ina_net(isk), ina_net(flow)) &&
		    isk->host->hs.id == flow->host->hs.id &&
		    !memcmp(&isk->job.root, &flow->job.root,
			    sizeof(isk->job.root)))
			return true;
	return false;
}

static int ina_flows_reserve(struct ina_sock *isk)
{
	int err = xa_alloc_cyclic(&ina_flows, &isk->id, NULL, xa_limit_31b,
				  &ina_next_id, GFP_KERNEL);

	if (err < 0)
		return ina_call_error(isk, -ENOMEM,
				      "no memory to list the flow");
	err = ina_port_take(isk);
	if (err)
		xa_erase(&ina_flows, isk->id);
	return err;
}

int ina_flows_add(struct ina_sock *isk)
{
	u32 jobs = !ina_flows_have_job(isk);
	int err;

	lockdep_assert_held(&ina_mutex);
	if (!ina_user_take(isk->user, INA_LIMIT_JOBS, jobs))
		return ina_call_error(
			isk, -ENOBUFS,
			"this user would have more than %u jobs; end some, or raise user_jobs in /sys/kernel/ina/limits",
			ina_limits[INA_LIMIT_JOBS]);
	err = ina_flows_reserve(isk);
	if (err) {
		ina_user_give(isk->user, INA_LIMIT_JOBS, jobs);
		return err;
	}
	sock_hold(&isk->sk);
	refcount_inc(&isk->pages_users);
	isk->pid = get_pid(task_tgid(current));
	xa_store(&ina_flows, isk->id, isk, GFP_KERNEL);
	return 0;
}

static void ina_flows_announce_end(struct ina_sock *isk)
{
	struct ina_info info;

	memset(&info, 0, sizeof(info));
	spin_lock_bh(&isk->lock);
	info.counters = *ina_host_counters(isk->host);
	spin_unlock_bh(&isk->lock);
	ina_netlink_notify(ina_net(isk), INA_CMD_FLOW_DEL_NTF, isk->id, &info);
}

void ina_flows_retire(struct work_struct *work)
{
	struct ina_sock *isk = container_of(work, struct ina_sock, retire_work);

	mutex_lock(&ina_mutex);
	isk->awaits_port = false;
	mutex_unlock(&ina_mutex);

	hrtimer_cancel(&isk->timer);
	flush_work(&isk->announce_work);
	ina_batch_free(&isk->batches);
	/*
	 * Notify before the port is freed, since listeners may identify flows by
	 * address.
	 */
	if (isk->announced)
		ina_flows_announce_end(isk);
	if (isk->has_port)
		ina_receive_stop(isk);
	ina_udp_close(isk);
	cancel_work_sync(&isk->drain_work);

	mutex_lock(&ina_mutex);
	xa_erase(&ina_flows, isk->id);
	ina_user_give(isk->user, INA_LIMIT_JOBS, !ina_flows_have_job(isk));
	for (u32 i = 0; i < ARRAY_SIZE(ina_ended_totals); i++)
		ina_ended_totals[i] += ina_flows_count(isk, i);
	if (isk->has_port)
		ina_port_hand_over(isk);
	mutex_unlock(&ina_mutex);

	ina_pages_put(isk);
	sock_put(&isk->sk);
}
