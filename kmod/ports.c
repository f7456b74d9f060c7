// SPDX-License-Identifier: GPL-2.0
/* Which UDP port a flow gets. All of it is under ina_mutex. */
#include <linux/random.h>

#include "internal.h"

static bool ina_same_port(const struct ina_sock *a, const struct ina_sock *b)
{
	return net_eq(ina_net(a), ina_net(b)) && a->v4 == b->v4 &&
	       a->local.port == b->local.port;
}

static bool ina_port_ending(const struct ina_sock *heir)
{
	struct ina_sock *isk;
	unsigned long id;
	bool ending;

	xa_for_each(&ina_flows, id, isk) {
		if (!isk->has_port || !ina_same_port(isk, heir))
			continue;
		spin_lock_bh(&isk->lock);
		ending = ina_owner_state(isk) > INA_STATE_OPEN;
		spin_unlock_bh(&isk->lock);
		if (ending)
			return true;
	}
	return false;
}

/* A job's last run keeps the port while its ranks may still lack results. */
static int ina_port_take_root(struct ina_sock *isk)
{
	int err = ina_udp_bind(isk, isk->job.root.port);

	isk->awaits_port = err == -EADDRINUSE && ina_port_ending(isk);
	if (!err || isk->awaits_port)
		return 0;
	return ina_complain(
		isk, err, "rank 0 cannot bind UDP port %u%s",
		ntohs(isk->job.root.port),
		err == -EADDRINUSE ?
			"; has another process taken rank 0, or another job that port?" :
			"");
}

static int ina_port_take_any(struct ina_sock *isk)
{
	u32 first = ina_first_rank_port(&isk->tune);
	u32 count = isk->tune.port_max + 1 - first;
	u32 start = get_random_u32() % count;
	int err = -EADDRINUSE;

	for (u32 i = 0; i < count && err == -EADDRINUSE; i++) {
		err = ina_udp_bind(isk, htons(first + (start + i) % count));
		cond_resched();
	}
	if (err == -EADDRINUSE)
		return ina_complain(
			isk, -EADDRNOTAVAIL,
			"UDP ports %u to %u are all taken; raise port_max in /sys/kernel/ina/tunables",
			first, isk->tune.port_max);
	return err ? ina_complain(isk, err, "cannot bind a UDP port") : 0;
}

int ina_port_take(struct ina_sock *isk)
{
	int err;

	if (isk->job.size == 1)
		return 0;
	err = ina_udp_open(isk);
	if (err)
		ina_complain(isk, err, "cannot open a UDP socket");
	else if (isk->host->hs.rank)
		err = ina_port_take_any(isk);
	else
		err = ina_port_take_root(isk);
	if (err) {
		ina_udp_close(isk);
		isk->udp = NULL;
	}
	return err;
}

void ina_port_bequeath(const struct ina_sock *ended)
{
	struct ina_sock *isk;
	unsigned long id;
	int err;

	xa_for_each(&ina_flows, id, isk) {
		if (!isk->awaits_port || !ina_same_port(isk, ended))
			continue;
		isk->awaits_port = false;
		err = ina_udp_bind(isk, isk->job.root.port);
		if (!err)
			continue;
		ina_owner_lock(isk);
		ina_owner_break(
			isk, -err,
			"rank 0 cannot bind the root's UDP port; has another process taken rank 0?");
		ina_owner_unlock(isk);
	}
}
