// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Joins and flows, good and bad, at an inad of the test's own on loopback. */
#include <poll.h>
#include <sys/un.h>

#include "daemon.h"

#include <core/flow.h>

#define TOKEN 0x1234
#define WAIT_MS 3000
#define SILENCE_MS 100

struct joiner {
	int fd;
	struct join_message sent, got;
};

static int open_udp(struct ina_addr *local)
{
	union sockaddr_any name = { .v4.sin_family = AF_INET };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	socklen_t length = sizeof(name.v4);

	name.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	if (bind(fd, &name.any, length) || getsockname(fd, &name.any, &length))
		return -1;
	*local = addr_from_socket(&name);
	return fd;
}

static bool receive(int fd, void *data, size_t size, int wait_ms)
{
	struct pollfd poller = { fd, POLLIN, 0 };

	return poll(&poller, 1, wait_ms) == 1 &&
	       recv(fd, data, size, MSG_TRUNC) == (ssize_t)size;
}

static bool hear(struct joiner *joiner, int wait_ms)
{
	return receive(joiner->fd, &joiner->got, sizeof(joiner->got), wait_ms);
}

static void repeat(struct joiner *joiner)
{
	struct sockaddr_in to = { .sin_family = AF_INET,
				  .sin_port = htons(PORT + INA_PORT_JOIN),
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	sendto(joiner->fd, &joiner->sent, sizeof(joiner->sent), 0, (void *)&to,
	       sizeof(to));
}

static void tell(struct joiner *joiner, u8 type)
{
	joiner->sent.type = type;
	joiner->sent.counter++;
	join_seal(&joiner->sent, key);
	repeat(joiner);
}

/* Returns the answer's status, or -1. */
static int renew(struct joiner *joiner)
{
	tell(joiner, JOIN_JOIN);
	if (!hear(joiner, WAIT_MS) || joiner->got.type != JOIN_ANSWER ||
	    !join_authentic(&joiner->got, key))
		return -1;
	return joiner->got.status;
}

static int join(struct joiner *joiner, u64 ranks, u8 height)
{
	joiner->sent = (struct join_message){ .height = height,
					      .token = TOKEN,
					      .session = join_random(),
					      .ranks.word[0] = ranks,
					      .size = 4 };
	joiner->fd = open_udp(&joiner->sent.addr);
	tell(joiner, JOIN_JOIN);
	if (!hear(joiner, WAIT_MS) || joiner->got.type != JOIN_CHALLENGE)
		return -1;
	joiner->sent.challenge = joiner->got.challenge;
	return renew(joiner);
}

TEST_F(inad, wrong_key)
{
	struct joiner joiner;

	key[0] ^= 1;
	EXPECT_EQ(-1, join(&joiner, 1, 0));
	EXPECT_EQ(JOIN_WRONG_KEY, joiner.got.type);
	EXPECT_TRUE(sodium_is_zero(joiner.got.code, sizeof(joiner.got.code)));
	EXPECT_EQ(1, look("switch", "joins", "wrong_key"));
	EXPECT_EQ(0, look("switch", "jobs", NULL));
}

TEST_F(inad, replay)
{
	struct joiner joiner, recorded;

	ASSERT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
	recorded = joiner;
	tell(&joiner, JOIN_LEAVE);
	ASSERT_TRUE(comes_to("switch", "jobs", 0));
	repeat(&recorded);
	EXPECT_FALSE(hear(&recorded, SILENCE_MS));
	EXPECT_EQ(1, look("switch", "joins", "left"));
	EXPECT_EQ(1, look("switch", "joins", "replayed"));

	ASSERT_TRUE(stop_inad(self->pid));
	self->pid = start_inad();
	repeat(&recorded);
	ASSERT_TRUE(hear(&recorded, WAIT_MS));
	EXPECT_EQ(JOIN_CHALLENGE, recorded.got.type);
	EXPECT_EQ(1, look("switch", "joins", "stale"));
	EXPECT_EQ(0, look("switch", "jobs", NULL));
}

TEST_F(inad, lease_runs_out)
{
	struct joiner joiner;

	ASSERT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
	EXPECT_EQ(1, look("switch", "jobs", NULL));
	EXPECT_TRUE(comes_to("switch", "jobs", 0));
	EXPECT_EQ(1, look("switch", "joins", "expired"));
}

/* The news may be in the last answer, or in one that the switch pushes. */
static bool learns(struct joiner *joiner, u64 ranks)
{
	while (joiner->got.ranks.word[0] != ranks)
		if (!hear(joiner, WAIT_MS))
			return false;
	return true;
}

TEST_F(inad, children_learn_of_each_other)
{
	struct joiner left, right;

	ASSERT_EQ(JOIN_ACCEPTED, join(&left, 0x3, 1));
	EXPECT_EQ(0, left.got.ranks.word[0]);
	ASSERT_EQ(JOIN_ACCEPTED, join(&right, 0xc, 1));
	EXPECT_TRUE(learns(&right, 0x3));
	EXPECT_TRUE(learns(&left, 0xc));
	tell(&right, JOIN_LEAVE);
	EXPECT_TRUE(learns(&left, 0));
}

TEST_F(inad, bad_claims)
{
	struct joiner joiner;

	EXPECT_EQ(JOIN_REFUSED_SIZE, join(&joiner, 0x10, 0));
	EXPECT_EQ(JOIN_REFUSED_LOOP, join(&joiner, 1, JOIN_HEIGHT_MAX + 1));
	ASSERT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
	joiner.sent.size++;
	EXPECT_EQ(JOIN_REFUSED_SIZE, renew(&joiner));
	ip_parse("127.0.0.2", &joiner.sent.addr);
	EXPECT_EQ(JOIN_REFUSED_ADDRESS, renew(&joiner));
	EXPECT_EQ(4, look("switch", "joins", "refused"));
}

struct client {
	int agent, udp;
	struct ina_agent_flow flow;
	struct ina_agent_grant grant;
};

static void prepare(struct client *client)
{
	client->flow = (struct ina_agent_flow){
		.type = INA_AGENT_FLOW,
		.layout = INA_FLOW_LAYOUT,
		.terms = { .token = join_random(),
			   .payload = 1408,
			   .window = 64,
			   .size = 2,
			   .columns = 2 },
	};
	client->udp = open_udp(&client->flow.local);
}

/* Returns why the flow gets no switch. */
static const char *announce(struct client *client)
{
	struct sockaddr_un name = { AF_UNIX, "sock" };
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
	client->agent = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	if (connect(client->agent, (void *)&name, sizeof(name)))
		return "no connection";
	sendmsg(client->agent, &msg, MSG_NOSIGNAL);
	if (!receive(client->agent, &client->grant, sizeof(client->grant),
		     WAIT_MS))
		return "no answer";
	return client->grant.no_switch;
}

static bool refused(struct client *client, const char *reason)
{
	bool found = strstr(announce(client), reason);

	close(client->agent);
	prepare(client);
	return found;
}

TEST_F(inad, flow_is_joined_while_it_lives)
{
	struct ina_agent_routes routes;
	union sockaddr_any name;
	struct client client;

	prepare(&client);
	ASSERT_STREQ("", announce(&client));
	ASSERT_TRUE(receive(client.agent, &routes, sizeof(routes), WAIT_MS));
	EXPECT_EQ(1, routes.endpoints);
	EXPECT_EQ(1, routes.route[0]);
	EXPECT_TRUE(comes_to("switch", "jobs", 1));
	/* It does not answer for its counters, and is listed all the same. */
	EXPECT_EQ(1, look("flows", "flows", NULL));
	close(client.udp);
	EXPECT_EQ(0, bind(socket(AF_INET, SOCK_DGRAM, 0), &name.any,
			  addr_to_socket(&client.flow.local, AF_INET, &name)));
	close(client.agent);
	EXPECT_TRUE(comes_to("switch", "jobs", 0));
	EXPECT_EQ(1, look("switch", "joins", "left"));
}

TEST_F(inad, bad_flows)
{
	struct client client;

	prepare(&client);
	client.flow.terms.size = INA_RANKS_MAX + 1;
	EXPECT_TRUE(refused(&client, "terms"));
	client.flow.rank = 2;
	EXPECT_TRUE(refused(&client, "terms"));
	client.flow.terms.columns = 0;
	EXPECT_TRUE(refused(&client, "terms"));
	client.flow.local.port ^= htons(1);
	EXPECT_TRUE(refused(&client, "UDP socket"));
	client.flow.local.ip[3] ^= htonl(2);
	EXPECT_TRUE(refused(&client, "UDP socket"));
	client.udp = open("/dev/null", O_RDONLY);
	EXPECT_TRUE(refused(&client, "UDP socket"));
	EXPECT_EQ(0, look("flows", "flows", NULL));
	EXPECT_EQ(0, look("switch", "jobs", NULL));
}

TEST_F(inad, limits)
{
	static const char *const reasons[] = {
		"",	      "",	    "user_flows",
		"user_flows", "user_flows", "user_connections"
	};
	struct client client[ARRAY_SIZE(reasons)];

	for (u32 i = 0; i < ARRAY_SIZE(reasons); i++) {
		prepare(&client[i]);
		EXPECT_NE(NULL, strstr(announce(&client[i]), reasons[i]));
		EXPECT_EQ(!*reasons[i], !*client[i].grant.no_switch);
	}
	EXPECT_EQ(NULL, ask("status"));
	close(client[0].agent);
	EXPECT_TRUE(comes_to("flows", "flows", 1));
}

TEST_HARNESS_MAIN
