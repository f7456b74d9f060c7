// SPDX-License-Identifier: GPL-2.0
/* Which UDP port a flow gets. All of it is under ina_mutex. */
#include <linux/random.h>

#include "lock.h"
#include "ports.h"
#include "receive.h"
#include "sock.h"
#include "state.h"
#include "udp/udp.h"

static int ina_port_bind(struct ina_sock *isk, __be16 port)
{
	int err = ina_udp_bind(isk, port);

	if (!err)
		ina_receive_start(isk);
	return err;
}

static bool ina_same_port(const struct ina_sock *a, const struct ina_sock *b)
{
	return net_eq(ina_net(a), ina_net(b)) && a->v4 == b->v4 &&
	       a->local.port == b->local.port;
}

/*
 * Whether the port that @successor wants is held by a flow that is closing or has
 * failed.
 */
static bool ina_port_ending(const struct ina_sock *successor)
{
	struct ina_sock *isk;
	unsigned long id;
	bool ending;

	xa_for_each(&ina_flows, id, isk) {
		if (!isk->has_port || !ina_same_port(isk, successor))
			continue;
		spin_lock_bh(&isk->lock);
		ending = ina_owner_state(isk) > INA_STATE_OPEN;
		spin_unlock_bh(&isk->lock);
		if (ending)
			return true;
	}
	return false;
}

/*
 * Binds rank 0's port. If an ending flow still holds it, for ranks that may lack
 * results, this flow waits and gets it from ina_port_hand_over().
 */
static int ina_port_take_root(struct ina_sock *isk)
{
	int err = ina_port_bind(isk, isk->job.root.port);

	isk->awaits_port = err == -EADDRINUSE && ina_port_ending(isk);
	if (!err || isk->awaits_port)
		return 0;
	return ina_call_error(
		isk, err, "rank 0 cannot bind UDP port %u%s",
		ntohs(isk->job.root.port),
		err == -EADDRINUSE ?
			"; has another process taken rank 0, or another job that port?" :
			"");
}

static int ina_port_take_any(struct ina_sock *isk)
{
	u32 seed = get_random_u32();
	int err = -EADDRINUSE;

	for (u32 i = 0; err == -EADDRINUSE; i++) {
		u16 port = ina_pick_rank_port(&isk->tune, seed, i);

		if (!port)
			break;
		err = ina_port_bind(isk, htons(port));
		cond_resched();
	}
	if (err == -EADDRINUSE)
		return ina_call_error(
			isk, -EADDRNOTAVAIL,
			"UDP ports %u to %u are all taken; raise port_max in /sys/kernel/ina/tunables",
			ina_first_rank_port(&isk->tune), isk->tune.port_max);
	return err ? ina_call_error(isk, err, "cannot bind a UDP port") : 0;
}

int ina_port_take(struct ina_sock *isk)
{
	int err;

	if (isk->job.size == 1)
		return 0;
	err = ina_udp_open(isk);
	if (err)
		ina_call_error(isk, err, "cannot open a UDP socket");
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

void ina_port_hand_over(const struct ina_sock *ended)
{
	struct ina_sock *isk;
	unsigned long id;
	int err;

	lockdep_assert_held(&ina_mutex);
	xa_for_each(&ina_flows, id, isk) {
		if (!isk->awaits_port || !ina_same_port(isk, ended))
			continue;
		isk->awaits_port = false;
		err = ina_port_bind(isk, isk->job.root.port);
		if (!err)
			continue;
		ina_owner_lock(isk);
		ina_owner_break(
			isk, -err,
			"rank 0 cannot bind the root's UDP port; has another process taken rank 0?");
		ina_owner_unlock(isk);
	}
}
