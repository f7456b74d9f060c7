// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Joins a temporary job at an endpoint, then sends it a header-only probe and one of
 * full size, as a flow would.
 */
#include <errno.h>
#include <netinet/udp.h>

#include <control/info.h>
#include <inad/connection/connection.h>
#include <inad/joins/join.h>
#include <inad/joins/member.h>
#include <inad/net/netns.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "probe.h"

#define GAP (20 * INA_MS)
/* Long enough for a lost ARP request to be repeated. */
#define TIMEOUT (2 * INA_SECOND)
#define PORT_TRIES 64

struct probe {
	struct connection *connection;
	struct ina_watch watch;
	struct ina_timer timer;
	struct member member;
	struct ina_addr endpoint;
	u32 mtu, payload;
	u64 deadline, rtt;
	bool header_only, full;
	int error; /* the last that the socket gave */
};

static void end_probe(void *service)
{
	struct probe *probe = service;

	member_leave(&probe->member);
	ina_timer_stop(&probe->timer);
	ina_watch_close(&probe->watch);
	free(probe);
}

static const char *why_not(const struct probe *probe)
{
	const struct contact *contact = probe->member.contact;

	if (probe->full)
		return NULL;
	if (probe->member.refusal)
		return probe->member.refusal;
	if (contact && !member_holds_lease(&probe->member))
		return contact->state >= CONTACT_REFUSED ?
			       contact->reason :
			       "it does not answer joins";
	if (probe->header_only)
		return "small packets come back and full ones do not; the path's MTU is smaller than the interface's";
	if (probe->error)
		return strerror(probe->error);
	return "it takes joins, but no packet comes back; is its switch port open?";
}

/* A switch whose XDP frames are lost reports that once a second. */
static bool xdp_lost(const struct probe *probe)
{
	const struct contact *contact = probe->member.contact;

	return contact && contact->xdp_lost_at &&
	       ina_now_ns() - contact->xdp_lost_at < TIMEOUT;
}

static void finish(struct probe *probe)
{
	struct connection *connection = probe->connection;
	json_t *report = json_pack(
		"{ss sb sb sb si si so so}", "endpoint",
		ina_ip_text(&probe->endpoint), "joined",
		member_holds_lease(&probe->member), "small", probe->header_only,
		"full", probe->full, "mtu", probe->mtu, "payload_bytes",
		probe->payload, "rtt_us",
		probe->full ? json_integer(probe->rtt / INA_US) : json_null(),
		"reason", text_to_json(why_not(probe)));

	json_object_set_new(report, "xdp_lost", json_boolean(xdp_lost(probe)));
	connection->service = NULL;
	end_probe(probe);
	connection_reply_json(connection, report);
}

static void send_probe(struct probe *probe, u32 len)
{
	struct ina_packet packet = { .hdr = {
					     .type = INA_PKT_PROBE,
					     .token = probe->member.claim.token,
					     .tag = ina_now_ns(),
				     } };

	if (send(probe->watch.fd, &packet, ina_packet_set_check(&packet, len),
		 0) < 0)
		probe->error = errno;
}

static void tick(struct ina_timer *timer)
{
	struct probe *probe = container_of(timer, struct probe, timer);

	if (ina_now_ns() >= probe->deadline) {
		finish(probe);
		return;
	}
	if (member_holds_lease(&probe->member)) {
		send_probe(probe, 0);
		send_probe(probe, probe->payload);
	}
	ina_timer_by(timer, ina_now_ns() + GAP);
}

static void receive(struct ina_watch *watch)
{
	struct probe *probe = container_of(watch, struct probe, watch);
	struct ina_packet packet;
	ssize_t size = recv(watch->fd, &packet, sizeof(packet), 0);

	if (size < 0 && errno != EAGAIN)
		probe->error = errno;
	if (size < 0 || !ina_packet_intact(&packet, size) ||
	    packet.hdr.type != INA_PKT_PROBE ||
	    !(packet.hdr.flags & INA_F_REPEAT) ||
	    packet.hdr.token != probe->member.claim.token ||
	    !ina_ranks_has(&packet.hdr.ranks, 0))
		return;
	probe->header_only = true;
	if (size - sizeof(packet.hdr) != probe->payload)
		return;
	probe->full = true;
	probe->rtt = ina_now_ns() - packet.hdr.tag;
	finish(probe);
}

/* Uses a port of the ranks' range, so that the same firewall rules apply. */
static int open_socket(struct probe *probe, struct ina_addr *local)
{
	const struct ina_tunables tune = { .port_min = config.ports.first,
					   .port_max = config.ports.last };
	bool v4 = ina_addr_is_v4(&probe->endpoint);
	socklen_t length = sizeof(union ina_sockaddr);
	int family, fd = -EADDRINUSE;
	union ina_sockaddr name;

	for (u32 i = 0; i < PORT_TRIES && fd == -EADDRINUSE; i++)
		fd = ina_datagram_open(ina_pick_rank_port(&tune, join_random(),
							  0),
				       false, &family);
	if (fd < 0)
		return -fd;
	probe->watch.fd = fd;
	ina_socket_set(fd, SOL_UDP, UDP_NO_CHECK6_RX, 1);
	if (connect(fd, &name.any,
		    ina_addr_to_family(&probe->endpoint, family, &name)) ||
	    getsockname(fd, &name.any, &length))
		return errno;
	*local = ina_addr_from_socket(&name);
	probe->mtu = v4 ? ina_socket_get(fd, SOL_IP, IP_MTU) :
			  ina_socket_get(fd, SOL_IPV6, IPV6_MTU);
	probe->payload = ina_payload_for_mtu(probe->mtu, v4);
	return probe->payload ? 0 : EMSGSIZE;
}

void probe_start(struct connection *connection, const struct ina_addr *endpoint)
{
	struct join_message claim = { .token = join_random(),
				      .size = 1,
				      .uid = connection->uid };
	struct probe *probe = must_alloc(1, sizeof(*probe));

	probe->connection = connection;
	probe->endpoint = *endpoint;
	probe->watch = (struct ina_watch){ -1, receive };
	probe->timer.fire = tick;
	probe->deadline = ina_now_ns() + TIMEOUT;
	connection->service = probe;
	connection->end_service = end_probe;
	probe->error = open_socket(probe, &claim.addr);
	if (probe->error) {
		finish(probe);
		return;
	}
	ina_ranks_add(&claim.ranks, 0);
	member_join(&probe->member, own_netns, endpoint, &claim);
	ina_watch_for(&probe->watch, EPOLLIN);
	ina_timer_by(&probe->timer, ina_now_ns() + GAP);
}
