// SPDX-License-Identifier: GPL-2.0
/* Starts, changes and ends a flow, and passes it its packets. */
#include <linux/ina_netlink.h>

#include "genl.h"
#include "lock.h"
#include "owner.h"
#include "settings.h"
#include "sock.h"
#include "state.h"
#include "trace.h"
#include "udp/routes.h"

/* inad may have to attach XDP first, for which some drivers take seconds. */
#define INA_OFFER_WAIT (5000 * INA_MS)
/* The module ends a closed socket's flow this long after the core should have. */
#define INA_RELEASE_GRACE (1000 * INA_MS)

u64 ina_owner_deadline(const struct ina_sock *isk)
{
	if (ina_owner_waiting(isk))
		return isk->offer_until;
	if (!isk->released_at || !isk->pages.pinned)
		return INA_NEVER;
	return isk->released_at + INA_RELEASE_GRACE +
	       ina_linger_max(&isk->host->tune);
}

static void ina_owner_route(struct ina_sock *isk)
{
	const struct ina_routes *routes = &isk->routes;
	bool fixed = routes->given && !routes->by_capacity;
	const struct ina_host_routes given = {
		.endpoint = routes->endpoint,
		.endpoints = routes->endpoints,
		.capacity = fixed ? NULL : routes->capacity,
		.route = routes->route,
		.by_reducer = routes->by_reducer,
		.back = routes->back,
		.groups = isk->has_groups ? &isk->groups : NULL,
	};

	ina_host_set_routes(isk->host, &given);
}

static void ina_owner_share(struct ina_sock *isk)
{
	if (!isk->host->memory || !isk->reducers.given)
		return;
	ina_host_share(isk->host, isk->reducers.of);
	isk->reducers.given = false;
}

void ina_owner_start(struct ina_sock *isk, const char *reason)
{
	lockdep_assert_held(&isk->lock);
	/* XDP takes the lock only of a flow that is open. */
	if (!ina_owner_try_flow(isk))
		ina_owner_corrupt(isk);
	if (isk->broken)
		return;
	if (!isk->pages.pinned && !*isk->no_fast_path)
		strscpy(isk->no_fast_path, reason, INA_REASON_BYTES);
	if (!isk->routes.endpoints && !*isk->no_switch)
		strscpy(isk->no_switch, reason, INA_REASON_BYTES);
	ina_host_start_batched(isk->host, isk->pages.memory,
			       isk->tune.ring_bytes, isk->pages.pinned,
			       ktime_get_ns());
	ina_owner_route(isk);
	ina_owner_share(isk);
}

void ina_owner_apply(struct ina_sock *isk, const struct ina_settings *settings)
{
	struct ina_tunables tune = isk->host->tune;

	lockdep_assert_held(&isk->lock);
	if (!ina_owner_running(isk))
		return;
	if (settings->tuned) {
		ina_settings_tune(settings, &tune);
		ina_host_tune(isk->host, &tune);
	}
	if (settings->labels)
		ina_host_label(isk->host, settings->labels);
	if (settings->reducers.given)
		isk->reducers = settings->reducers;
	ina_owner_share(isk);
	if (!settings->routes.given)
		return;
	isk->routes = settings->routes;
	isk->has_groups = settings->groups;
	if (settings->groups)
		isk->groups = *settings->groups;
	if (isk->routes.endpoints)
		*isk->no_switch = '\0';
	if (isk->host->memory)
		ina_owner_route(isk);
}

void ina_owner_end(struct ina_sock *isk, bool abort)
{
	lockdep_assert_held(&isk->lock);
	/*
	 * The other ranks count on one that has agreed, and only a started flow
	 * can tell them that it leaves.
	 */
	if (ina_owner_running(isk) && isk->host->hs.agreed &&
	    !isk->host->memory)
		ina_owner_start(isk, "the socket was closed");
	if (!ina_owner_running(isk))
		return;
	if (abort)
		ina_host_abort(isk->host, ktime_get_ns());
	else
		ina_host_close(isk->host, ktime_get_ns());
}

static const char *ina_owner_why_not_wait(struct ina_sock *isk)
{
	if (!ina_netlink_listened(ina_net(isk)))
		return "inad is not running in this network namespace";
	if (isk->await_inad == INA_AWAIT_NEVER)
		return "the flow did not wait for inad";
	if (isk->await_inad == INA_AWAIT_ACROSS_HOSTS &&
	    ina_handshake_on_one_host(&isk->host->hs))
		return "all ranks are on one host";
	return NULL;
}

/* Between the ranks' agreement and the start, inad may offer memory. */
static void ina_owner_await_offer(struct ina_sock *isk, u64 now)
{
	if (isk->job.size == 1) {
		ina_owner_start(isk, "a job of one rank needs none");
	} else if (!isk->announced) {
		const char *why = ina_owner_why_not_wait(isk);

		isk->announced = true;
		queue_work(ina_workqueue, &isk->announce_work);
		if (why)
			ina_owner_start(isk, why);
		else
			isk->offer_until = now + INA_OFFER_WAIT;
	} else if (now >= isk->offer_until) {
		ina_owner_start(isk, "inad did not answer within 5 s");
	}
}

bool ina_owner_advance(struct ina_sock *isk, u64 now)
{
	struct ina_host *host = isk->host;

	if (!host->memory) {
		if (host->hs.agreed)
			ina_owner_await_offer(isk, now);
		return host->memory;
	}
	if (isk->pages.pinned &&
	    (!ina_host_plausible(host) || ina_host_state(host) < isk->state ||
	     now >= ina_owner_deadline(isk))) {
		ina_owner_corrupt(isk);
		return false;
	}
	if (!isk->closing || ina_host_state(host) != INA_STATE_OPEN ||
	    ina_flow_busy(&host->memory->flow))
		return false;
	ina_host_close(host, now);
	return true;
}

/* Rank 0 learns its own address, and its route's MTU, from those who join. */
static void ina_owner_admit(struct ina_sock *isk, const struct ina_addr *from,
			    const struct ina_addr *to)
{
	struct ina_addr source;
	u32 mtu;

	if (!ina_addr_is_loopback(to))
		isk->local = *to;
	if (!ina_route_mtu(isk, from, &source, &mtu))
		ina_host_limit_mtu(isk->host, mtu);
}

void ina_owner_input(struct ina_sock *isk, const struct ina_packet *packet,
		     u32 size, const struct ina_received *received)
{
	if (!ina_owner_running(isk))
		return;
	if (size >= sizeof(packet->hdr))
		trace_ina_packet_in(isk, &packet->hdr, size, &received->from);
	if (ina_host_input(isk->host, packet, size, &received->from,
			   received->ce, received->now))
		ina_owner_admit(isk, &received->from, &received->to);
}

bool ina_owner_input_in_place(struct ina_sock *isk, const void *datagram,
			      u32 size, const struct ina_received *received)
{
	struct ina_hdr hdr;

	if (!ina_owner_running(isk) || size < sizeof(hdr))
		return false;
	memcpy(&hdr, datagram, sizeof(hdr));
	barrier_data(&hdr);
	if (!ina_host_input_in_place(isk->host, &hdr, datagram + sizeof(hdr),
				     size - sizeof(hdr), received->ce,
				     received->now))
		return false;
	trace_ina_packet_in(isk, &hdr, size, &received->from);
	return true;
}

static void ina_owner_announce_work(struct work_struct *work)
{
	struct ina_sock *isk =
		container_of(work, struct ina_sock, announce_work);

	ina_netlink_notify(ina_net(isk), INA_CMD_FLOW_NEW_NTF, isk->id, NULL);
}

void ina_owner_init(struct ina_sock *isk)
{
	INIT_WORK(&isk->announce_work, ina_owner_announce_work);
}

void ina_owner_cap_priority(struct ina_sock *isk, u32 count)
{
	const struct ina_tenancy_attrs *tenancy = &isk->tenancy;

	lockdep_assert_held(&isk->lock);
	if (tenancy->given & BIT(INA_A_TENANCY_PRIORITY_MAX))
		ina_host_cap_priority(
			isk->host, count,
			tenancy->value[INA_A_TENANCY_PRIORITY_MAX]);
}
