// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One machine reaches a limit of inad's, and other machines must be unaffected. */
#define SWITCH_LIMITS "peer_leases = 3\nuser_jobs = 2\n"
#include "peers.h"

#define PEER_SESSIONS 1024
#define SCRAPERS 16
#define REQUEST "GET /metrics HTTP/1.1\r\n\r\n"

/* Skips what the switch pushes about the joiner's other jobs. */
static int claim(struct joiner *joiner, u64 token, u32 uid)
{
	joiner->sent.token = token;
	joiner->sent.uid = uid;
	send_join(joiner, JOIN_JOIN);
	while (receive_join(joiner, WAIT_MS))
		if (joiner->got.counter == joiner->sent.counter)
			return joiner->got.status;
	return -1;
}

TEST_F(inad, leases_are_limited_for_each_address)
{
	struct joiner greedy, other;

	ASSERT_EQ(JOIN_ACCEPTED, join(&greedy, 1, 0));
	EXPECT_EQ(JOIN_ACCEPTED, claim(&greedy, 1, 1));
	EXPECT_EQ(JOIN_ACCEPTED, claim(&greedy, 2, 2));
	for (u32 token = 3; token < 30; token++)
		EXPECT_EQ(JOIN_REFUSED_PEER, claim(&greedy, token, token));
	/* Neither a new session nor a job that is there already gets round it. */
	EXPECT_EQ(JOIN_REFUSED_PEER, join(&other, 2, 0));
	source++;
	EXPECT_EQ(JOIN_ACCEPTED, join(&other, 2, 0));
	EXPECT_EQ(JOIN_ACCEPTED, claim(&greedy, 2, 2));
	send_join(&greedy, JOIN_LEAVE);
	EXPECT_EQ(JOIN_ACCEPTED, claim(&greedy, 3, 3));
	EXPECT_EQ(5, lines_with("peer_leases"));
}

TEST_F(inad, jobs_are_limited_for_each_user)
{
	struct joiner first, second;

	ASSERT_EQ(JOIN_ACCEPTED, join(&first, 1, 0));
	EXPECT_EQ(JOIN_ACCEPTED, claim(&first, 1, 0));
	source++;
	ASSERT_EQ(JOIN_ACCEPTED, join(&second, 2, 0));
	EXPECT_EQ(JOIN_REFUSED_USER, claim(&second, 2, 0));
	EXPECT_EQ(JOIN_ACCEPTED, claim(&second, 2, 7));
	EXPECT_EQ(JOIN_ACCEPTED, claim(&first, 1, 0));
}

TEST_F(inad, sessions_are_limited_for_each_address)
{
	struct joiner joiner;
	u32 sessions = 0;

	ASSERT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
	send_join(&joiner, JOIN_LEAVE);
	do {
		joiner.sent.session++;
		send_join(&joiner, JOIN_JOIN);
		do {
			ASSERT_TRUE(receive_join(&joiner, WAIT_MS));
		} while (joiner.got.session != joiner.sent.session);
	} while (++sessions < 4 * PEER_SESSIONS &&
		 joiner.got.type == JOIN_CHALLENGE);
	EXPECT_LE(PEER_SESSIONS, sessions);
	EXPECT_EQ(JOIN_REFUSED_SESSIONS, joiner.got.status);
	source++;
	EXPECT_EQ(JOIN_ACCEPTED, join(&joiner, 1, 0));
}

static int scrape(const char *request)
{
	int fd = connect_port(metrics_port);

	send(fd, request, strlen(request), MSG_NOSIGNAL);
	return fd;
}

static int status_of(int fd)
{
	char line[sizeof("HTTP/1.1 200")] = "";

	recv(fd, line, sizeof(line) - 1, MSG_WAITALL);
	close(fd);
	return atoi(line + strlen("HTTP/1.1 "));
}

TEST_F(inad, silent_and_slow_scrapers_keep_no_other_out)
{
	int far = connect_port(metrics_port), many[3 * SCRAPERS];

	source++;
	for (u32 i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = scrape(i % 2 ? "GET /met" : "");
	EXPECT_EQ(200, status_of(scrape(REQUEST)));
	EXPECT_EQ(503, status_of(many[0]));
	send(far, REQUEST, strlen(REQUEST), MSG_NOSIGNAL);
	EXPECT_EQ(200, status_of(far));
}

/* A flow that never reports its counters makes every scraper wait. */
TEST_F(inad, scrapers_that_have_asked_are_all_answered)
{
	int many[3 * SCRAPERS];
	struct client client;

	prepare(&client);
	ASSERT_STREQ("", announce(&client));
	kill(self->pid, SIGSTOP);
	for (u32 i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = scrape(REQUEST);
	kill(self->pid, SIGCONT);
	for (u32 i = 0; i < ARRAY_SIZE(many); i++)
		EXPECT_EQ(200, status_of(many[i]));
}

TEST_F(inad, an_endless_request_for_metrics_is_refused)
{
	char request[8192] = "";

	memset(request, 'x', sizeof(request) - 1);
	EXPECT_EQ(431, status_of(scrape(request)));
}

TEST_HARNESS_MAIN
