// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Plans, good and bad, at an inad of the test's own on loopback. */
#include "peers.h"

#include <control/message.h>

/* Nodes 0 and 1 are hosts; 2, which is this inad, and 3 are switches. */
#define PLAN(next)                                                        \
	"{\"command\": \"apply\", \"plans\": [{\"id\": \"2a\","           \
	"\"workers\": 2, \"hosts\": [\"127.0.0.2\", \"127.0.0.3\"],"      \
	"\"switches\": [\"127.0.0.1\", \"127.0.0.4\"], \"trees\": [{"     \
	"\"reducer\": 0, \"weight\": 1, \"merge\": [2], \"next\": " next "}]}]}"
#define GOOD PLAN("[-1, 2, 0, -1]")

static int call(struct control_msg *msg)
{
	int fd = connect_port(first_port + INA_PORT_JOIN);

	*msg = (struct control_msg){};
	if (fd < 0 ||
	    control_msg_receive(msg, fd, CONTROL_MSG_GREETING, NULL, NULL))
		return -1;
	return fd;
}

/* Sends what is packed. -EINVAL if inad's reply is a refusal. */
static int finish(struct control_msg *msg, int fd)
{
	json_t *reply = NULL;
	int err = control_msg_send(msg, fd) ?:
			  control_msg_receive(msg, fd, CONTROL_MSG_REPLY, key,
					      &reply);

	close(fd);
	return json_object_get(reply, "error") ? -EINVAL : err;
}

static int request(const char *text)
{
	struct control_msg msg;
	int fd = call(&msg);

	control_msg_pack(&msg, CONTROL_MSG_REQUEST, key, strdup(text));
	return finish(&msg, fd);
}

static long plans_held(void)
{
	return query("status", "plans", NULL);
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

TEST_F(inad, a_plan_with_a_loop_or_a_dead_end_is_refused)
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
	struct control_msg msg, other;
	int fd = call(&msg);

	control_msg_pack(&msg, CONTROL_MSG_REQUEST, (u8[KEY_BYTES]){},
			 strdup(GOOD));
	EXPECT_EQ(-EKEYREJECTED, finish(&msg, fd));

	/* Made for another connection. */
	fd = call(&other);
	control_msg_pack(&msg, CONTROL_MSG_REQUEST, key, strdup(GOOD));
	EXPECT_EQ(-EKEYREJECTED, finish(&msg, fd));

	fd = call(&msg);
	control_msg_pack(&msg, CONTROL_MSG_REQUEST, key, strdup(GOOD));
	strstr(msg.body, "2a")[0] = '3';
	EXPECT_EQ(-ECONNRESET, finish(&msg, fd));
	EXPECT_EQ(0, plans_held());
}

TEST_F(inad, idle_clients_do_not_block_a_request)
{
	struct control_msg msg;

	for (u32 i = 0; i < 40; i++)
		ASSERT_LE(0, call(&msg));
	EXPECT_EQ(
		0,
		request("{\"command\": \"measure\", \"toward\": [\"127.0.0.1\", 7]}"));
}

TEST_F(inad, many_clients_from_one_address_do_not_evict_a_slow_one)
{
	struct control_msg slow, other;
	int fd = call(&slow), first;

	source++;
	first = call(&other);
	for (u32 i = 0; i < 40; i++)
		ASSERT_LE(0, call(&other));
	EXPECT_EQ(0, recv(first, &other, 1, 0));
	control_msg_pack(&slow, CONTROL_MSG_REQUEST, key, strdup(GOOD));
	EXPECT_EQ(0, finish(&slow, fd));
	unlink("sock.plans");
}

TEST_F(inad, plans_are_kept_only_in_a_file_of_its_own)
{
	struct stat status;

	write_file("other", "");
	ASSERT_EQ(0, symlink("other", "sock.plans.new"));
	EXPECT_EQ(0, request(GOOD));
	ASSERT_EQ(0, stat("other", &status));
	EXPECT_EQ(0, status.st_size);
	unlink("other");

	EXPECT_TRUE(stop_inad(self->pid));
	ASSERT_EQ(0, chmod("sock.plans", 0666));
	self->pid = start_inad();
	EXPECT_EQ(0, plans_held());
	unlink("sock.plans");
}

/* Their hosts make a status of more than 2 MiB. */
static char *many_plans(void)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	fputs("{\"command\": \"apply\", \"plans\": [", out);
	for (u32 plan = 0; plan < 256; plan++) {
		fprintf(out,
			"%s{\"id\": \"1%x\", \"workers\": 1, \"switches\": [], \"hosts\": [",
			plan ? "," : "", plan);
		for (u32 host = 0; host < 200; host++)
			fprintf(out,
				"%s\"2001:0db8:0000:0000:0000:0000:%04x:%04x\"",
				host ? "," : "", plan, host);
		fputs("], \"trees\": [{\"reducer\": 0, \"weight\": 1, \"next\": [0",
		      out);
		for (u32 host = 1; host < 200; host++)
			fputs(",0", out);
		fputs("]}]}", out);
	}
	fputs("]}", out);
	fclose(out);
	return text;
}

TEST_F(inad, replies_that_a_user_leaves_unread_are_limited)
{
	char part[INAD_PART_BYTES] = "";
	int fds[3];

	ASSERT_EQ(0, request(many_plans()));
	unlink("sock.plans");
	for (u32 i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = connect_inad();
		send_request(fds[i], "status");
		memset(part, 0, sizeof(part));
		ASSERT_LT(0, recv(fds[i], part, sizeof(part) - 1, 0));
	}
	EXPECT_NE(NULL, strstr(part + sizeof(u32), "4 MiB of replies"));
	close(fds[0]);
	EXPECT_TRUE(wait_for_length("flows", "flows", 0));
}

TEST_HARNESS_MAIN
