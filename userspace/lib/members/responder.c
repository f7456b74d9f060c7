// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <unistd.h>

#include "control/rank/agent_abi.h"
#include "lib/transport/inad_socket.h"
#include "responder.h"
#include "util/clock.h"
#include "util/net/cmsg.h"
#include "util/private_fd.h"
#include "util/text.h"
#include "util/net/udp.h"

#define RETRY_MS 1000

int ina_monitor_socket(const struct ina_monitor_network *network,
		       const struct ina_tunables *tune, u16 *port)
{
	int fd = ina_fd_keep(ina_udp_open(network->v4, network->ifname));
	union ina_sockaddr name = {};
	socklen_t size = sizeof(name);
	int err;

	if (fd < 0)
		return fd;
	if (*port || network->loopback)
		err = ina_udp_bind(fd, network->v4, *port);
	else
		err = ina_udp_bind_rank_port(fd, network->v4, tune);
	if (err) {
		ina_fd_close(&fd);
		return err;
	}
	getsockname(fd, &name.any, &size);
	*port = ntohs(name.v4.sin_port);
	return fd;
}

static int connect_inad(const struct ina_responder *responder)
{
	int fd = ina_inad_connect(responder->agent_path, NULL);

	return fd < 0 ? -1 : ina_fd_keep(fd);
}

static bool pass_to_inad(int agent, int udp)
{
	u64 control[CMSG_SPACE(sizeof(udp)) / sizeof(u64)] = {};
	u32 type = INA_AGENT_RESPOND;
	struct iovec iov = { &type, sizeof(type) };
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = control };

	ina_cmsg_put(&msg, SOL_SOCKET, SCM_RIGHTS, &udp, sizeof(udp));
	return sendmsg(agent, &msg, MSG_NOSIGNAL) > 0;
}

/* This process keeps no copy, so the port closes if its holder goes. */
static void hand_over_to_inad(struct ina_responder *responder,
			      const struct ina_monitor_network *network)
{
	int udp;

	if (responder->holder < 0)
		return;
	udp = ina_monitor_socket(network, &responder->tune, &responder->port);
	if (udp < 0 || !pass_to_inad(responder->holder, udp))
		ina_fd_close(&responder->holder);
	ina_fd_close(&udp);
}

/* The module binds the port itself, so a socket here only finds a free one. */
static void hand_over_to_module(struct ina_responder *responder,
				const struct ina_monitor_network *network)
{
	struct ina_addr addr = { .ip[2] = network->v4 ? htonl(0xffff) : 0 };
	int fd = ina_fd_keep(socket(AF_INA, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
	char device[IF_NAMESIZE] = "";
	socklen_t size = sizeof(device);
	u16 port = 0;
	int udp;

	if (fd < 0)
		return;
	udp = ina_monitor_socket(network, &responder->tune, &port);
	getsockopt(udp, SOL_SOCKET, SO_BINDTODEVICE, device, &size);
	ina_fd_close(&udp);
	addr.port = htons(port);
	if (setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, device,
		       strlen(device)) ||
	    setsockopt(fd, SOL_INA, INA_RESPONDER, &addr, sizeof(addr))) {
		ina_fd_close(&fd);
		return;
	}
	responder->holder = fd;
	responder->port = port;
}

void ina_responder_open(struct ina_responder *responder,
			const struct ina_env *env,
			const struct ina_monitor_network *network)
{
	*responder = (struct ina_responder){ .holder = -1, .tune = env->tune };
	if (env->owner != INA_CHOOSE_USER)
		hand_over_to_module(responder, network);
	if (responder->holder >= 0)
		return;
	responder->by_inad = true;
	snprintf(responder->agent_path, sizeof(responder->agent_path), "%s",
		 ina_inad_path());
	responder->holder = connect_inad(responder);
	hand_over_to_inad(responder, network);
}

void ina_responder_serve(struct ina_responder *responder)
{
	u32 type = 0;
	ssize_t got = recv(responder->holder, &type, sizeof(type), 0);

	if (got > 0 && type == INA_AGENT_RESPOND)
		responder->served = true;
	else if (got >= 0 || errno != EAGAIN)
		ina_fd_close(&responder->holder);
}

int ina_responder_retry(struct ina_responder *responder,
			const struct ina_monitor_network *network)
{
	u64 now = ina_now_ms();

	if (responder->holder >= 0 || !responder->served)
		return -1;
	if (now >= responder->retry_at) {
		responder->retry_at = now + RETRY_MS;
		responder->holder = connect_inad(responder);
		hand_over_to_inad(responder, network);
	}
	return responder->retry_at - now;
}

void ina_responder_close(struct ina_responder *responder)
{
	u32 type = INA_AGENT_RESPOND_END;

	if (responder->holder >= 0 && responder->by_inad)
		send(responder->holder, &type, sizeof(type), MSG_NOSIGNAL);
	else if (responder->holder >= 0)
		setsockopt(responder->holder, SOL_INA, INA_RESPONDER, "", 0);
	ina_fd_close(&responder->holder);
}
