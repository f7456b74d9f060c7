// SPDX-License-Identifier: GPL-2.0
/* Takes a flow through its states, and tells those who wait for them. */
#include <linux/ina_netlink.h>

#include <core/owner/spread/spread.h>

#include "internal.h"
#include "trace.h"

/* inad may have to attach XDP first, for which some drivers take seconds. */
#define INA_OFFER_WAIT (5000 * INA_MS)
/* A closed socket's flow is ended so long after the core should have. */
#define INA_RELEASE_GRACE (1000 * INA_MS)

/* Whether the core may be called to change anything. */
bool ina_owner_running(const struct ina_sock *isk)
{
	return isk->connected && !isk->ended && !isk->broken;
}

bool ina_owner_waiting(const struct ina_sock *isk)
{
	return ina_owner_running(isk) && isk->offer_until && !isk->host->memory;
}

/* Whether XDP is working on the flow too, so that its lock is held briefly. */
bool ina_owner_beside_xdp(const struct ina_sock *isk)
{
	return isk->holds_flow_lock && isk->host->memory &&
	       ina_fast_in_use(&isk->host->memory->flow);
}

u32 ina_owner_state(const struct ina_sock *isk)
{
	if (!isk->connected)
		return INA_STATE_NEW;
	if (isk->broken)
		return INA_STATE_FAILED;
	if (isk->ended)
		return isk->state;
	/* A state that is none, or an earlier one, is not passed on. */
	return clamp_t(u32, ina_host_state(isk->host), isk->state,
		       INA_STATE_FAILED);
}

void ina_owner_info(struct ina_sock *isk, struct ina_info *info)
{
	memset(info, 0, sizeof(*info));
	if (!isk->connected)
		return;
	ina_host_info(isk->host, info);
	info->state = ina_owner_state(isk);
	info->flags |= INA_INFO_MODULE;
	info->local = isk->local;
}

static void ina_owner_report_fault(struct ina_sock *isk)
{
	int err = isk->broken ?: -ina_fault_errno(ina_host_fault(isk->host));

	if (!isk->broken)
		ina_host_explain(isk->host, ina_addr_print, isk->complaint);
	trace_ina_fault(isk, err);
	WRITE_ONCE(isk->sk.sk_err, err);
	sk_error_report(&isk->sk);
}

static void ina_owner_report_messages(struct ina_sock *isk)
{
	u32 done = READ_ONCE(isk->host->memory->flow.messages_done);

	if (done == isk->messages_done)
		return;
	for (u32 i = 0;
	     i < min_t(u32, done - isk->messages_done, INA_MESSAGES_MAX); i++)
		trace_ina_message_completed(isk, isk->messages_done + i);
	isk->messages_done = done;
	isk->sk.sk_data_ready(&isk->sk);
}

/* Tells waiters what has changed since the last time. */
void ina_owner_report(struct ina_sock *isk)
{
	u32 state = ina_owner_state(isk);
	struct sock *sk = &isk->sk;

	if (isk->host->memory && !isk->broken)
		ina_owner_report_messages(isk);
	if (state == isk->state)
		return;
	isk->state = state;
	isk->opened |= state == INA_STATE_OPEN;
	trace_ina_state(isk, state);
	if (state == INA_STATE_FAILED)
		ina_owner_report_fault(isk);
	sk->sk_state_change(sk);
	sk_wake_async(sk, SOCK_WAKE_IO, POLL_OUT);
}

/* Ends the flow without a word to the other ranks, which will time out. */
void ina_owner_break(struct ina_sock *isk, int err, const char *why)
{
	if (isk->state != INA_STATE_FAILED)
		strscpy(isk->complaint, why, sizeof(isk->complaint));
	isk->broken = err;
	ina_owner_report(isk);
	if (!isk->ended)
		queue_work(ina_workqueue, &isk->drain_work);
}

/* The flow's shared state holds what the protocol never writes. */
void ina_owner_corrupt(struct ina_sock *isk)
{
	ina_owner_break(
		isk, EIO,
		"the flow's state was overwritten in the fast path's memory; turn fast_path off in inad.conf");
}

/* When the module has something to do, whatever the core says. */
u64 ina_owner_deadline(const struct ina_sock *isk)
{
	if (ina_owner_waiting(isk))
		return isk->offer_until;
	if (!isk->released_at || !isk->pages.pinned)
		return INA_NEVER;
	return isk->released_at + INA_RELEASE_GRACE +
	       INA_LINGERS_MAX * isk->host->tune.linger_ms * INA_MS;
}

static void ina_owner_route(struct ina_sock *isk)
{
	struct ina_routes *routes = &isk->routes;

	if (routes->by_capacity || !routes->given)
		ina_host_spread(isk->host, routes->endpoint, routes->capacity,
				routes->endpoints);
	else
		ina_host_route(isk->host, routes->endpoint, routes->endpoints,
			       routes->route, routes->by_reducer);
	ina_route_set_back(&isk->host->memory->flow, routes->back);
	ina_host_group(isk->host, isk->has_groups ? &isk->groups : NULL);
}

static void ina_owner_share(struct ina_sock *isk)
{
	if (!isk->host->memory || !isk->reducers.given)
		return;
	ina_host_share(isk->host, isk->reducers.of);
	isk->reducers.given = false;
}

/* Begins the transfer in isk->pages, which no longer change. */
void ina_owner_start(struct ina_sock *isk, const char *why_alone)
{
	/* XDP takes the lock only of a flow that is open. */
	if (!ina_owner_try_flow(isk))
		ina_owner_corrupt(isk);
	if (isk->broken)
		return;
	if (!isk->pages.pinned && !*isk->no_fast_path)
		strscpy(isk->no_fast_path, why_alone, INA_REASON_BYTES);
	if (!isk->routes.endpoints && !*isk->no_switch)
		strscpy(isk->no_switch, why_alone, INA_REASON_BYTES);
	isk->host->batches = true;
	ina_host_start(isk->host, isk->pages.memory, isk->tune.ring_bytes,
		       ktime_get_ns());
	if (isk->pages.pinned)
		ina_fast_start(&isk->pages.memory->flow);
	ina_owner_route(isk);
	ina_owner_share(isk);
}

void ina_owner_apply(struct ina_sock *isk, const struct ina_settings *settings)
{
	struct ina_tunables tune = isk->host->tune;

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
	/* The others go on from an agreement, and only a flow can tell them. */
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

/* Takes the steps that are the owner's. True if the core has new work. */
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
	struct ina_handshake *hs = &isk->host->hs;
	struct ina_addr source;
	u32 mtu;

	if (!ina_addr_is_loopback(to))
		isk->local = *to;
	if (ina_route_mtu(isk, from, &source, &mtu))
		return;
	/* If even the least is too much, the meeting will say so. */
	hs->payload = clamp_t(u32, ina_payload_for_mtu(mtu, isk->v4),
			      INA_PAYLOAD_MIN, hs->payload);
}

/* @packet is in memory of the module's own. */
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

/*
 * Takes a contribution or a result from where it lies; false for anything else.
 * A local sender that has spliced its pages can still write to them, so the
 * core reads a copy of the header.
 */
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
	spin_lock_init(&isk->lock);
	ina_output_init(isk);
	INIT_WORK(&isk->announce_work, ina_owner_announce_work);
	INIT_WORK(&isk->retire_work, ina_flows_retire);
}
