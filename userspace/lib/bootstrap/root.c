// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * No table says which of a host's addresses the others reach: a container
 * bridge has the same one everywhere, and a default route leads to all. So rank
 * 0 offers its addresses, the other leaders send a UDP probe to each, and rank
 * 0 takes the first at which all probes arrived.
 */
#include <arpa/inet.h>
#include <core/handshake/handshake.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "descriptors.h"
#include "util/clock.h"
#include "util/net/resolve.h"
#include "util/private_fd.h"
#include "root.h"
#include "util/text.h"
#include "util/net/udp.h"

#define OFFERS_MAX 16
#define ROUND_MS 250
#define ROUNDS_MAX 40

struct offer {
	u64 nonce;
	u32 count;
	u32 rounds;
	struct ina_addr addr[OFFERS_MAX];
};

struct probe {
	u64 nonce;
	u32 rank;
	u32 index;
};

struct search {
	const struct ina_env *env;
	struct ina_exchange *ex;
	struct offer offer;
	struct pollfd udp[2]; /* IPv6, IPv4 */
	struct ina_ranks missing[OFFERS_MAX];
};

static void close_sockets(struct search *s)
{
	ina_fd_close(&s->udp[0].fd);
	ina_fd_close(&s->udp[1].fd);
}

static int bind_sockets(struct search *s, u16 port)
{
	for (int v4 = 0; v4 < 2; v4++) {
		int fd = ina_udp_open(v4, s->env->config.ifname), err;

		if (fd == -EAFNOSUPPORT)
			continue;
		if (fd < 0)
			return fd;
		s->udp[v4].fd = ina_fd_keep(fd);
		err = ina_udp_bind(fd, v4, port);
		if (err)
			return err;
	}
	return 0;
}

/*
 * Binds @port. These sockets close before the flow binds it; meanwhile the
 * abstract Unix socket @claim reserves it among libina's jobs.
 */
static int try_port(struct search *s, u16 port, int *claim)
{
	if (claim) {
		int fd = ina_fd_listen("port", port);

		if (fd < 0)
			return fd;
		*claim = fd;
	}
	return bind_sockets(s, port);
}

/* Returns the port. Only rank 0 has a @claim. */
static int take_port(struct search *s, int *claim)
{
	const struct ina_tunables *tune = &s->env->tune;
	int err = -EADDRINUSE;

	for (u32 i = 0; err == -EADDRINUSE; i++) {
		u16 port = claim ? ina_pick_root_port(tune, s->env->seed, i) :
				   ina_pick_rank_port(tune, s->env->seed, i);

		if (!port)
			break;
		err = try_port(s, port, claim);
		if (!err)
			return port;
		close_sockets(s);
		if (claim)
			ina_fd_close(claim);
	}
	return ina_explain(
		s->ex->error, err,
		"rank %u cannot take any of its UDP ports from %u to %u: %s; the tunables port_min and port_max set the range",
		s->ex->rank, tune->port_min, tune->port_max, strerror(-err));
}

static int make_offer(struct search *s, bool one_netns,
		      const struct ina_addr *known, int *claim)
{
	const char *ifname = s->env->config.ifname;
	struct offer *offer = &s->offer;
	int port = take_port(s, claim);

	if (port < 0)
		return port;
	offer->nonce = s->env->seed;
	offer->rounds =
		ina_min(s->env->config.timeout_ms / ROUND_MS + 2, ROUNDS_MAX);
	offer->addr[0] = *known;
	offer->count = 1;
	if (!known->port)
		offer->count = ina_local_addresses(ifname, one_netns,
						   offer->addr,
						   one_netns ? 1 : OFFERS_MAX);
	for (u32 i = 0; i < offer->count; i++)
		offer->addr[i].port = htons(port);
	if (offer->count)
		return 0;
	return ina_descriptors_check(1, s->ex->error) ?:
							ina_explain(
				s->ex->error, -EADDRNOTAVAIL,
				"%s has no address that other ranks could reach; check INA_IFNAME, and that the interface is up",
				*ifname ? ifname : "the host");
}

/* Probes each address twice, so that a loss seldom costs a round. */
static void send_probes(struct search *s)
{
	for (u32 i = 0; i < 2 * s->offer.count; i++) {
		struct probe probe = { s->offer.nonce, s->ex->rank, i / 2 };
		const struct ina_addr *to = &s->offer.addr[probe.index];
		union ina_sockaddr name;
		socklen_t size = ina_addr_to_socket(to, &name);

		sendto(s->udp[ina_addr_is_v4(to)].fd, &probe, sizeof(probe),
		       MSG_DONTWAIT, &name.any, size);
	}
}

static void receive_probe(struct search *s, int fd)
{
	struct probe probe[2];

	/* Ignore what follows the first probe: GRO may have joined equal datagrams. */
	if (recv(fd, probe, sizeof(probe), MSG_DONTWAIT) < (int)sizeof(*probe))
		return;
	if (probe->nonce == s->offer.nonce && probe->index < s->offer.count)
		ina_ranks_remove(&s->missing[probe->index], probe->rank);
}

/* Returns the index of the address at which the fewest ranks' probes are missing. */
static u32 receive_round(struct search *s)
{
	u64 end = ina_now_ms() + ROUND_MS, now;
	u32 best = 0;

	while (!ina_ranks_empty(s->missing) && (now = ina_now_ms()) < end) {
		if (poll(s->udp, 2, end - now) <= 0)
			continue;
		receive_probe(s, s->udp[0].fd);
		receive_probe(s, s->udp[1].fd);
	}
	for (u32 i = 1; i < s->offer.count; i++)
		if (ina_ranks_count(&s->missing[i]) <
		    ina_ranks_count(&s->missing[best]))
			best = i;
	return best;
}

/*
 * Leaves @found alone if another round is needed. The first round accepts only
 * the preferred address, since one slow rank could make a worse one win.
 */
static int choose_address(struct search *s, u32 round, struct ina_addr *found)
{
	u32 best = receive_round(s);

	if (ina_ranks_empty(&s->missing[best])) {
		if (round || !best)
			*found = s->offer.addr[best];
		return 0;
	}
	if (round + 1 < s->offer.rounds)
		return 0;
	return ina_explain(
		s->ex->error, -EHOSTUNREACH,
		"no UDP from rank %u arrives at %s, and no other address of rank 0 does better; check routes, firewall and INA_IFNAME",
		ina_ranks_first(&s->missing[best]),
		ina_addr_text(&s->offer.addr[best]));
}

static int find_address(struct search *s, const struct ina_roster *roster,
			struct ina_addr *root)
{
	struct ina_exchange *ex = s->ex;
	int err = 0;

	for (u32 i = 0; i < s->offer.count; i++)
		for (u32 host = 1; host < roster->hosts; host++)
			ina_ranks_add(&s->missing[i],
				      ina_roster_leader(roster, host));
	for (u32 round = 0; !err && !root->port; round++) {
		if (!ex->rank)
			err = choose_address(s, round, root);
		else if (round == ROUNDS_MAX)
			err = ina_explain(
				ex->error, -EPROTO,
				"rank 0 names no address; does the exchange carry all bytes?");
		else if (ina_ranks_has(s->missing, ex->rank))
			send_probes(s);
		/*
		 * Free the port now: another process may lead this host, and
		 * bind it.
		 */
		if (!ex->rank && root->port)
			close_sockets(s);
		err = ina_exchange(ex, err, root, sizeof(*root));
		if (!err)
			memcpy(root, ina_exchanged(ex, 0, sizeof(*root)),
			       sizeof(*root));
	}
	return err;
}

static int share_offer(struct search *s, const struct ina_roster *roster,
		       bool one_netns, const struct ina_addr *known, int *claim)
{
	struct ina_exchange *ex = s->ex;
	int err = ina_descriptors_check(INA_FLOW_DESCRIPTORS, ex->error);

	if (!err && !ex->rank)
		err = make_offer(s, one_netns, known, claim);
	else if (!err && !known->port && ina_roster_leads(roster, ex->rank))
		err = take_port(s, NULL);
	if (known->port)
		close_sockets(s);
	err = ina_exchange(ex, err < 0 ? err : 0, &s->offer, sizeof(s->offer));
	if (err)
		return err;
	memcpy(&s->offer, ina_exchanged(ex, 0, sizeof(s->offer)),
	       sizeof(s->offer));
	if (s->offer.count && s->offer.count <= OFFERS_MAX &&
	    s->offer.addr[0].port)
		return 0;
	return ina_explain(
		ex->error, -EPROTO,
		"rank 0 offers no address; does the exchange carry all bytes?");
}

int ina_root_choose(const struct ina_env *env, struct ina_exchange *ex,
		    const struct ina_roster *roster, bool one_netns,
		    struct ina_addr *root, int *claim)
{
	struct search s = { .env = env,
			    .ex = ex,
			    .udp = { { -1, POLLIN, 0 }, { -1, POLLIN, 0 } } };
	int err = share_offer(&s, roster, one_netns, root, claim);

	if (!err && root->port)
		root->port = s.offer.addr[0].port;
	else if (!err)
		err = find_address(&s, roster, root);
	close_sockets(&s);
	return err;
}
