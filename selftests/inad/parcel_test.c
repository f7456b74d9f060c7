// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Plans, good and bad, at an inad of the test's own on loopback. */
#include "daemon.h"

#include <inad/parcel.h>

#define WAIT_SECONDS 20

/* Nodes 0 and 1 are hosts; 2, which is this inad, and 3 are switches. */
#define PLAN(next)                                                        \
	"{\"command\": \"apply\", \"plans\": [{\"id\": \"2a\","           \
	"\"workers\": 2, \"hosts\": [\"127.0.0.2\", \"127.0.0.3\"],"      \
	"\"switches\": [\"127.0.0.1\", \"127.0.0.4\"], \"trees\": [{"     \
	"\"reducer\": 0, \"weight\": 1, \"merge\": [2], \"next\": " next "}]}]}"
#define GOOD PLAN("[-1, 2, 0, -1]")

static int call(struct parcel *parcel)
{
	struct sockaddr_in to = { .sin_family = AF_INET,
				  .sin_port = htons(PORT + INA_PORT_JOIN),
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct timeval limit = { .tv_sec = WAIT_SECONDS };
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	*parcel = (struct parcel){};
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	if (connect(fd, (void *)&to, sizeof(to)) ||
	    parcel_receive(parcel, fd, PARCEL_GREETING, NULL, NULL))
		return -1;
	return fd;
}

/* Sends what is packed. -EINVAL if inad's reply is a refusal. */
static int finish(struct parcel *parcel, int fd)
{
	json_t *reply = NULL;
	int err = parcel_send(parcel, fd) ?:
			  parcel_receive(parcel, fd, PARCEL_REPLY, key, &reply);

	close(fd);
	return json_object_get(reply, "error") ? -EINVAL : err;
}

static int request(const char *text)
{
	struct parcel parcel;
	int fd = call(&parcel);

	parcel_pack(&parcel, PARCEL_REQUEST, key, strdup(text));
	return finish(&parcel, fd);
}

static long plans_held(void)
{
	return look("status", "plans", NULL);
}

TEST_F(inad, a_plan_outlives_a_restart_until_it_is_withdrawn)
{
	EXPECT_EQ(0, request(GOOD));
	EXPECT_EQ(0, request(GOOD));
	EXPECT_TRUE(stop_inad(self->pid));
	self->pid = start_inad();
	EXPECT_EQ(1, plans_held());
	EXPECT_EQ(
		0,
		request("{\"command\": \"withdraw\", \"hosts\": [\"127.0.0.9\"]}"));
	EXPECT_EQ(1, plans_held());
	EXPECT_EQ(
		0,
		request("{\"command\": \"withdraw\", \"hosts\": [\"127.0.0.3\"]}"));
	EXPECT_EQ(0, plans_held());
}

TEST_F(inad, a_plan_with_a_loop_or_a_loose_end_is_refused)
{
	EXPECT_EQ(-EINVAL, request(PLAN("[-1, 2, 3, 2]")));
	EXPECT_EQ(-EINVAL, request(PLAN("[-1, 2, 3, -1]")));
	EXPECT_EQ(-EINVAL, request(PLAN("[-1, 2, 1, -1]")));
	EXPECT_EQ(-EINVAL, request(PLAN("[-1, 2, 99, -1]")));
	EXPECT_EQ(-EINVAL, request(PLAN("[-1, 2]")));
	EXPECT_EQ(-EINVAL, request("{\"command\": \"apply\", \"plans\": [7]}"));
	EXPECT_EQ(-EINVAL, request("[]"));
	EXPECT_EQ(0, plans_held());
}

TEST_F(inad, only_a_fresh_whole_request_under_the_key_counts)
{
	struct parcel parcel, other;
	int fd = call(&parcel);

	parcel_pack(&parcel, PARCEL_REQUEST, (u8[KEY_BYTES]){}, strdup(GOOD));
	EXPECT_EQ(-EKEYREJECTED, finish(&parcel, fd));

	/* Made for another connection. */
	fd = call(&other);
	parcel_pack(&parcel, PARCEL_REQUEST, key, strdup(GOOD));
	EXPECT_EQ(-EKEYREJECTED, finish(&parcel, fd));

	fd = call(&parcel);
	parcel_pack(&parcel, PARCEL_REQUEST, key, strdup(GOOD));
	strstr(parcel.body, "2a")[0] = '3';
	EXPECT_EQ(-ECONNRESET, finish(&parcel, fd));
	EXPECT_EQ(0, plans_held());
}

TEST_F(inad, idle_callers_keep_no_request_out)
{
	struct parcel parcel;

	for (u32 i = 0; i < 40; i++)
		ASSERT_LE(0, call(&parcel));
	EXPECT_EQ(
		0,
		request("{\"command\": \"measure\", \"toward\": [\"127.0.0.1\", 7]}"));
}

TEST_HARNESS_MAIN
