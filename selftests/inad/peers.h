/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Joiners and engines, for the inad of daemon.h. */
#ifndef SELFTESTS_INAD_PEERS_H
#define SELFTESTS_INAD_PEERS_H

#include <poll.h>
#include <sys/un.h>

#include "daemon.h"

#include <core/transfer/flow.h>

#define TOKEN 0x1234
#define WAIT_MS 10000
#define SILENCE_MS 100

struct joiner {
	int fd;
	struct join_message sent, got;
};

/* The loopback address that sockets come from. */
static u32 source = INADDR_LOOPBACK;

static inline int open_udp(struct ina_addr *local)
{
	union ina_sockaddr name = { .v4.sin_family = AF_INET };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(name.v4);

	name.v4.sin_addr.s_addr = htonl(source);
	if (bind(fd, &name.any, length) || getsockname(fd, &name.any, &length))
		return -1;
	*local = ina_addr_from_socket(&name);
	return fd;
}

static inline bool receive(int fd, void *data, size_t size, int wait_ms)
{
	struct pollfd poller = { fd, POLLIN, 0 };

	return poll(&poller, 1, wait_ms) == 1 &&
	       recv(fd, data, size, MSG_TRUNC) == (ssize_t)size;
}

static inline bool receive_join(struct joiner *joiner, int wait_ms)
{
	return receive(joiner->fd, &joiner->got, sizeof(joiner->got), wait_ms);
}

static inline void resend(struct joiner *joiner)
{
	struct sockaddr_in to = { .sin_family = AF_INET,
				  .sin_port = htons(first_port + INA_PORT_JOIN),
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	sendto(joiner->fd, &joiner->sent, sizeof(joiner->sent), 0, (void *)&to,
	       sizeof(to));
}

static inline void send_join(struct joiner *joiner, u8 type)
{
	joiner->sent.type = type;
	joiner->sent.counter++;
	join_seal(&joiner->sent, key);
	resend(joiner);
}

/* Returns the answer's status, or -1. */
static inline int renew(struct joiner *joiner)
{
	send_join(joiner, JOIN_JOIN);
	if (!receive_join(joiner, WAIT_MS) || joiner->got.type != JOIN_ANSWER ||
	    !join_authentic(&joiner->got, key))
		return -1;
	return joiner->got.status;
}

static inline int join(struct joiner *joiner, u64 ranks, u8 height)
{
	joiner->sent = (struct join_message){ .height = height,
					      .token = TOKEN,
					      .session = join_random(),
					      .ranks.word[0] = ranks,
					      .size = 4 };
	joiner->fd = open_udp(&joiner->sent.addr);
	send_join(joiner, JOIN_JOIN);
	if (!receive_join(joiner, WAIT_MS) ||
	    joiner->got.type != JOIN_CHALLENGE)
		return -1;
	joiner->sent.challenge = joiner->got.challenge;
	return renew(joiner);
}

static inline int connect_inad(void)
{
	struct sockaddr_un name = { AF_UNIX, "sock" };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	return connect(fd, (void *)&name, sizeof(name)) ? -1 : fd;
}

static inline void send_request(int fd, const char *command)
{
	struct {
		u32 type;
		char text[64];
	} request = { .type = INAD_REQUEST };
	int size = sprintf(request.text, "{\"command\": \"%s\"}", command);

	send(fd, &request, sizeof(request.type) + size, MSG_NOSIGNAL);
}

static inline int connect_port(u16 port)
{
	struct sockaddr_in name = { .sin_family = AF_INET,
				    .sin_addr.s_addr = htonl(source) };
	struct timeval limit = { .tv_sec = WAIT_MS / 1000 };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	if (bind(fd, (void *)&name, sizeof(name)))
		return -1;
	name.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	name.sin_port = htons(port);
	return connect(fd, (void *)&name, sizeof(name)) ? -1 : fd;
}

struct client {
	int agent, udp;
	struct ina_agent_flow flow;
	struct ina_agent_grant grant;
};

static inline void prepare(struct client *client)
{
	client->flow = (struct ina_agent_flow){
		.type = INA_AGENT_FLOW,
		.version = INA_AGENT_VERSION,
		.layout = INA_FLOW_LAYOUT,
		.params = { .token = join_random(),
			    .payload = 1408,
			    .window = 64,
			    .blocks.fragments = 1,
			    .size = 2,
			    .columns = 2 },
	};
	client->udp = open_udp(&client->flow.local);
}

/* Returns why the flow gets no switch. */
static inline const char *announce(struct client *client)
{
	u64 control[CMSG_SPACE(sizeof(int)) / sizeof(u64)] = {};
	struct iovec iov = { &client->flow, sizeof(client->flow) };
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = control,
			      .msg_controllen = sizeof(control) };
	struct cmsghdr *rights = (void *)control;

	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(sizeof(int));
	memcpy(CMSG_DATA(rights), &client->udp, sizeof(int));
	client->agent = connect_inad();
	if (client->agent < 0)
		return "no connection";
	sendmsg(client->agent, &msg, MSG_NOSIGNAL);
	if (!receive(client->agent, &client->grant, sizeof(client->grant),
		     WAIT_MS))
		return "no answer";
	return client->grant.no_switch;
}

#endif /* SELFTESTS_INAD_PEERS_H */
