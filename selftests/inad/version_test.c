// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A host agent whose switch is of a later version. */
#define ONLY_HOST
#include "peers.h"

/* It has the switch's join port before inad starts, so inad takes another. */
static int open_switch(void)
{
	struct sockaddr_in name = { .sin_family = AF_INET,
				    .sin_port =
					    htons(first_port + INA_PORT_JOIN),
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	return bind(fd, (void *)&name, sizeof(name)) ? -1 : fd;
}

static bool refuse_a_join(int fd)
{
	struct pollfd poller = { fd, POLLIN, 0 };
	socklen_t length = sizeof(union ina_sockaddr);
	struct join_message join;
	union ina_sockaddr from;

	if (poll(&poller, 1, WAIT_MS) != 1 ||
	    recvfrom(fd, &join, sizeof(join), 0, &from.any, &length) < 0)
		return false;
	join.type = JOIN_WRONG_VERSION;
	join.status = JOIN_VERSION + 1;
	join_seal(&join, key);
	return sendto(fd, &join, sizeof(join), 0, &from.any, length) > 0;
}

TEST_F(inad, a_flow_is_told_that_its_switch_has_another_version)
{
	struct ina_agent_routes routes;
	struct client client;
	int fd;

	ASSERT_TRUE(stop_inad(self->pid));
	fd = open_switch();
	self->pid = start_inad();
	ASSERT_LE(0, fd);
	prepare(&client);
	ASSERT_STREQ("", announce(&client));
	ASSERT_TRUE(receive(client.agent, &routes, sizeof(routes), WAIT_MS));
	ASSERT_TRUE(refuse_a_join(fd));
	ASSERT_TRUE(receive(client.agent, &client.grant, sizeof(client.grant),
			    WAIT_MS));
	EXPECT_NE(NULL, strstr(client.grant.no_switch, "of another version"));
	EXPECT_EQ(1,
		  lines_with("refuses joins: its inad is of another version"));
}

TEST_HARNESS_MAIN
