// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Joins and flows, good and bad, at an inad of the test's own on loopback. */
#include "peers.h"

TEST_F(inad, wrong_key)
{
	struct joiner joiner;

	key[0] ^= 1;
	EXPECT_EQ(-1, join(&joiner, 1, 0));
	EXPECT_EQ(JOIN_WRONG_KEY, joiner.got.type);
	EXPECT_TRUE(sodium_is_zero(joiner.got.code, sizeof(joiner.got.code)));
	EXPECT_EQ(1, query("switch", "joins", "wrong_key"));
	EXPECT_EQ(0, query("switch", "jobs", NULL));
}

TEST_F(inad, a_joiner_of_another_version_is_told)
{
	struct joiner joiner = { .sent.session = 7 };

	joiner.fd = open_udp(&joiner.sent.addr);
	send_join(&joiner, (JOIN_VERSION - 1) << 4);
	ASSERT_TRUE(receive_join(&joiner, WAIT_MS));
	EXPECT_EQ(JOIN_WRONG_VERSION, joiner.got.type);
	EXPECT_EQ(JOIN_VERSION, joiner.got.status);
	EXPECT_TRUE(join_authentic(&joiner.got, key));
	EXPECT_EQ(1,
		  lines_with("it speaks version 1, and this inad version 2"));
	EXPECT_EQ(0, query("switch", "jobs", NULL));
}

TEST_F(inad, replay)
{
	struct joiner joiner, recorded;

	ASSERT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
	recorded = joiner;
	send_join(&joiner, JOIN_LEAVE);
	ASSERT_TRUE(wait_for_length("switch", "jobs", 0));
	resend(&recorded);
	EXPECT_FALSE(receive_join(&recorded, SILENCE_MS));
	EXPECT_EQ(1, query("switch", "joins", "left"));
	EXPECT_EQ(1, query("switch", "joins", "replayed"));

	ASSERT_TRUE(stop_inad(self->pid));
	self->pid = start_inad();
	resend(&recorded);
	ASSERT_TRUE(receive_join(&recorded, WAIT_MS));
	EXPECT_EQ(JOIN_CHALLENGE, recorded.got.type);
	EXPECT_EQ(1, query("switch", "joins", "stale"));
	EXPECT_EQ(0, query("switch", "jobs", NULL));
}

TEST_F(inad, lease_runs_out)
{
	struct joiner joiner;

	ASSERT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
	EXPECT_EQ(1, query("switch", "jobs", NULL));
	EXPECT_TRUE(wait_for_length("switch", "jobs", 0));
	EXPECT_EQ(1, query("switch", "joins", "expired"));
}

/* The ranks may be in the last answer, or in one that the switch sends unasked. */
static bool learns(struct joiner *joiner, u64 ranks)
{
	while (joiner->got.ranks.word[0] != ranks)
		if (!receive_join(joiner, WAIT_MS))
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
	send_join(&right, JOIN_LEAVE);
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
	ina_ip_parse("127.0.0.2", &joiner.sent.addr);
	EXPECT_EQ(JOIN_REFUSED_ADDRESS, renew(&joiner));
	EXPECT_EQ(4, query("switch", "joins", "refused"));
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
	union ina_sockaddr name;
	struct client client;

	prepare(&client);
	ASSERT_STREQ("", announce(&client));
	ASSERT_TRUE(receive(client.agent, &routes, sizeof(routes), WAIT_MS));
	EXPECT_EQ(1, routes.endpoints);
	EXPECT_EQ(1, routes.route[0]);
	EXPECT_NE(0, routes.labels.of[0]);
	EXPECT_EQ(0, routes.labels.of[1]);
	EXPECT_FALSE(routes.has_layout);
	EXPECT_TRUE(wait_for_length("switch", "jobs", 1));
	/* It does not answer for its counters, and is listed all the same. */
	EXPECT_EQ(1, query("flows", "flows", NULL));
	close(client.udp);
	EXPECT_EQ(0,
		  bind(socket(AF_INET, SOCK_DGRAM, 0), &name.any,
		       ina_addr_to_family(&client.flow.local, AF_INET, &name)));
	close(client.agent);
	EXPECT_TRUE(wait_for_length("switch", "jobs", 0));
	EXPECT_EQ(1, query("switch", "joins", "left"));
}

TEST_F(inad, bad_flows)
{
	struct client client;

	prepare(&client);
	client.flow.params.size = INA_RANKS_MAX + 1;
	EXPECT_TRUE(refused(&client, "parameters"));
	client.flow.version = 0;
	EXPECT_TRUE(refused(&client, "libina speaks version 1"));
	client.flow.rank = 2;
	EXPECT_TRUE(refused(&client, "parameters"));
	client.flow.params.columns = 0;
	EXPECT_TRUE(refused(&client, "parameters"));
	client.flow.local.port ^= htons(1);
	EXPECT_TRUE(refused(&client, "UDP socket"));
	client.flow.local.ip[3] ^= htonl(2);
	EXPECT_TRUE(refused(&client, "UDP socket"));
	client.udp = open("/dev/null", O_RDONLY);
	EXPECT_TRUE(refused(&client, "UDP socket"));
	EXPECT_EQ(0, query("flows", "flows", NULL));
	EXPECT_EQ(0, query("switch", "jobs", NULL));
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
	EXPECT_TRUE(wait_for_length("flows", "flows", 1));
}

TEST_HARNESS_MAIN
