// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One user reaches a limit of inad's, and other users must be unaffected. */
#define LIMITS "user_connections = 40\n[host]\nuser_flows = 2\n"
#include "hung_file.h"
#include "peers.h"

#include <inad/connection/passed_fd.h>
#include "util/net/datagram.h"

#define CONNECTIONS 40
#define ALICE 61001
#define BOB 61002

/* Changes only the uid that inad sees through SO_PEERCRED. */
static void become(uid_t uid)
{
	if (seteuid(0) || seteuid(uid))
		abort();
}

/* The flow stays. Returns why it gets no switch. */
static const char *open_flow_as(uid_t uid)
{
	static struct client client;
	const char *reason;

	prepare(&client);
	become(uid);
	reason = announce(&client);
	become(0);
	return reason;
}

static int connect_as(uid_t uid)
{
	int fd;

	become(uid);
	fd = connect_inad();
	become(0);
	return fd;
}

static bool readable(int fd, int wait_ms)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, wait_ms) == 1;
}

TEST_F(inad, flows_are_limited_for_each_user)
{
	if (geteuid())
		SKIP(return, "needs root");
	EXPECT_STREQ("", open_flow_as(ALICE));
	EXPECT_STREQ("", open_flow_as(ALICE));
	EXPECT_STREQ(
		"inad refused the flow: uid 61001 has 2 flows, the limit user_flows",
		open_flow_as(ALICE));
	EXPECT_STREQ("", open_flow_as(BOB));
	EXPECT_TRUE(wait_for_length("switch", "jobs", 3));
}

/* inad is stopped meanwhile, so that none of them reaches its deadline. */
static void open_many(pid_t inad, uid_t uid, u32 count, int *fds)
{
	kill(inad, SIGSTOP);
	waitpid(inad, NULL, WUNTRACED);
	for (u32 i = 0; i < count; i++)
		fds[i] = connect_as(uid);
}

static const char *refusal_on(int fd)
{
	static struct ina_agent_grant grant;

	return receive(fd, &grant, sizeof(grant), WAIT_MS) ? grant.no_switch :
							     "";
}

TEST_F(inad, silent_connections_lock_out_only_their_user)
{
	int fds[10 * CONNECTIONS];
	char byte;

	if (geteuid())
		SKIP(return, "needs root");
	open_many(self->pid, ALICE, ARRAY_SIZE(fds), fds);
	kill(self->pid, SIGCONT);
	EXPECT_STREQ(
		"uid 61001 has 40 connections to inad, its limit user_connections",
		refusal_on(fds[CONNECTIONS]));
	EXPECT_STREQ("", open_flow_as(BOB));
	EXPECT_EQ(1, query("flows", "flows", NULL));
	EXPECT_GT(10, lines_with("connections"));

	/* Silent connections time out, but a flow's connection stays. */
	ASSERT_TRUE(readable(fds[CONNECTIONS - 1], 2 * WAIT_MS));
	EXPECT_EQ(0, recv(fds[CONNECTIONS - 1], &byte, 1, 0));
	EXPECT_STREQ("", open_flow_as(ALICE));
	EXPECT_EQ(2, query("flows", "flows", NULL));
}

TEST_F(inad, many_users_leave_room_for_the_administrator)
{
	int fds[6][CONNECTIONS];

	if (geteuid())
		SKIP(return, "needs root");
	ASSERT_TRUE(stop_inad(self->pid));
	file_limit = 128;
	self->pid = start_inad();
	open_many(self->pid, ALICE, CONNECTIONS, fds[0]);
	for (u32 user = 1; user < ARRAY_SIZE(fds); user++)
		for (u32 i = 0; i < CONNECTIONS; i++)
			fds[user][i] = connect_as(ALICE + user);
	kill(self->pid, SIGCONT);
	EXPECT_STREQ(
		"uid 61001 has 16 connections to inad, which has room for only 16 more of all users",
		refusal_on(fds[0][16]));
	EXPECT_NE(NULL, strstr(refusal_on(fds[1][8]), "has 8 connections"));
	EXPECT_STREQ("", open_flow_as(0));
	EXPECT_EQ(0, lines_with("cannot accept"));
}

TEST_F(inad, users_are_served_in_turn)
{
	int alice[CONNECTIONS], bob, order = epoll_create1(0);
	struct epoll_event events[CONNECTIONS + 1];
	int turn = 0;

	if (geteuid())
		SKIP(return, "needs root");
	open_many(self->pid, ALICE, CONNECTIONS, alice);
	bob = connect_as(BOB);
	/* epoll lists them in the order in which their replies came. */
	for (u32 i = 0; i <= CONNECTIONS; i++) {
		int fd = i < CONNECTIONS ? alice[i] : bob;

		send_request(fd, "status");
		epoll_ctl(order, EPOLL_CTL_ADD, fd,
			  &(struct epoll_event){ EPOLLIN, { .fd = fd } });
	}
	kill(self->pid, SIGCONT);
	ASSERT_TRUE(readable(bob, WAIT_MS));
	ASSERT_LT(0, epoll_wait(order, events, ARRAY_SIZE(events), 0));
	while (events[turn].data.fd != bob)
		turn++;
	EXPECT_GT(2, turn);
}

TEST_F(inad, a_socket_on_another_device_takes_no_flow_away)
{
	struct client first, second;
	union ina_sockaddr name;

	if (geteuid())
		SKIP(return, "needs root");
	prepare(&first);
	second = first;
	second.flow.params.token++;
	ASSERT_EQ(0,
		  ina_socket_set(first.udp, SOL_SOCKET, SO_BINDTOIFINDEX, 1));
	second.udp = socket(AF_INET, SOCK_DGRAM, 0);
	ASSERT_EQ(0, ina_socket_set(second.udp, SOL_SOCKET, SO_BINDTOIFINDEX,
				    INT_MAX));
	ASSERT_EQ(0,
		  bind(second.udp, &name.any,
		       ina_addr_to_family(&first.flow.local, AF_INET, &name)));
	ASSERT_STREQ("", announce(&first));
	become(ALICE);
	EXPECT_NE(NULL, strstr(announce(&second), "port is another user's"));
	become(0);
}

TEST_F(inad, a_hung_file_stalls_nobody)
{
	struct client client;
	pid_t server;
	u32 passed = 0;

	if (geteuid())
		SKIP(return, "needs root");
	prepare(&client);
	write_file("hung", "");
	client.udp = hung_file_open("hung", &server);
	unlink("hung");
	if (client.udp < 0)
		SKIP(return, "cannot mount a FUSE file system");
	become(ALICE);
	while (strstr(announce(&client), "UDP socket") && passed < CONNECTIONS)
		passed++;
	become(0);
	EXPECT_EQ(PASSED_STUCK_MAX, passed);
	EXPECT_NE(NULL, strstr(client.grant.no_switch, "do not close"));
	EXPECT_STREQ("", open_flow_as(BOB));

	/* Its threads cannot end, but a successor gets the ports. */
	kill(self->pid, SIGTERM);
	for (u32 i = 0; i < WAIT_MS && !ports_are_free(); i++)
		usleep(1000);
	EXPECT_TRUE(ports_are_free());
	kill(server, SIGKILL);
	waitpid(server, NULL, 0);
	EXPECT_EQ(self->pid, waitpid(self->pid, NULL, 0));
	self->pid = start_inad();
}

TEST_HARNESS_MAIN
