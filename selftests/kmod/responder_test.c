// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The option INA_RESPONDER. */
#include <core/members/wire.h>
#include <kselftest_harness.h>
#include <netinet/in.h>
#include <unistd.h>

#include "job.h"

#define PORT 22990

static const struct ina_members_msg probe = { .magic = INA_MEMBERS_MAGIC,
					      .flags = INA_MEMBERS_F_ASKS,
					      .mac = "the prober's" };

static int respond(int fd, u16 port, u32 ip)
{
	struct ina_addr addr = { .ip = { 0, 0, htonl(0xffff), ip },
				 .port = htons(port) };

	return setsockopt(fd, SOL_INA, INA_RESPONDER, &addr, sizeof(addr));
}

/* The probe's bounce, or a negative errno. What goes before it gets no answer. */
static int ask(u16 port)
{
	struct sockaddr_in to = { .sin_family = AF_INET,
				  .sin_port = htons(port),
				  .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct ina_members_msg got[2] = { probe, probe };
	int fd = socket(AF_INET, SOCK_DGRAM, 0), result;

	got[1].bounce = INA_BOUNCE_EXISTS;
	got[1].mac[0] = 0;
	if (connect(fd, (struct sockaddr *)&to, sizeof(to)) ||
	    send(fd, got, sizeof(got), 0) < 0 ||
	    send(fd, &got[1], sizeof(probe), 0) < 0 ||
	    send(fd, &probe, sizeof(probe), 0) < 0)
		result = -1;
	else
		result = recv(fd, got, sizeof(got), 0);
	if (result < 0)
		result = -errno;
	else if (result == sizeof(probe) && got->mac[0] == probe.mac[0])
		result = got->bounce;
	close(fd);
	return result;
}

TEST(it_answers_before_and_after_the_close)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);
	int other = socket(AF_INA, SOCK_SEQPACKET, 0);

	EXPECT_ERRNO(EINVAL, respond(fd, 0, 0));
	EXPECT_ERRNO(EINVAL, respond(fd, PORT, htonl(INADDR_LOOPBACK)));
	ASSERT_EQ(0, respond(fd, PORT, 0));
	EXPECT_ERRNO(EINVAL, respond(fd, PORT + 1, 0));
	EXPECT_ERRNO(EADDRINUSE, respond(other, PORT, 0));
	EXPECT_EQ(INA_BOUNCE_EXISTS, ask(PORT));
	close(fd);
	EXPECT_EQ(INA_BOUNCE_ENDED, ask(PORT));
}

TEST(a_port_that_is_given_back_closes_at_once)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);

	ASSERT_EQ(0, respond(fd, PORT + 1, 0));
	ASSERT_EQ(0, setsockopt(fd, SOL_INA, INA_RESPONDER, "", 0));
	close(fd);
	EXPECT_EQ(-ECONNREFUSED, ask(PORT + 1));
}

TEST(only_so_many_linger)
{
	for (int i = 0; i <= 64; i++) {
		int fd = socket(AF_INA, SOCK_SEQPACKET, 0);

		ASSERT_EQ(0, respond(fd, PORT - 100 + i, 0));
		close(fd);
	}
	EXPECT_EQ(-ECONNREFUSED, ask(PORT - 100));
	EXPECT_EQ(INA_BOUNCE_ENDED, ask(PORT - 99));
}

TEST_HARNESS_MAIN
