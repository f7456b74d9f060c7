// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad's netlink against the kernel's rules, in a namespace of the test's own. */
#include <kselftest_harness.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sched.h>

#include <control/netlink.h>

#define LOOPBACK 1
/* More than one part of a dump holds. */
#define ADDRESSES 2000

FIXTURE(netlink)
{
	struct netlink *tested, *other;
};

FIXTURE_SETUP(netlink)
{
	if (unshare(CLONE_NEWNET))
		SKIP(return, "needs root");
	self->tested = netlink_open(NETLINK_ROUTE);
	self->other = netlink_open(NETLINK_ROUTE);
	ASSERT_TRUE(self->tested && self->other);
}

FIXTURE_TEARDOWN(netlink)
{
	netlink_close(self->tested);
	netlink_close(self->other);
}

static int add_address(struct netlink *netlink)
{
	struct nlmsghdr *request =
		netlink_begin(netlink, RTM_NEWADDR, NLM_F_CREATE);
	struct ifaddrmsg *header =
		mnl_nlmsg_put_extra_header(request, sizeof(*header));
	static u32 address = 0x0a000000;

	*header = (struct ifaddrmsg){ .ifa_family = AF_INET,
				      .ifa_prefixlen = 32,
				      .ifa_index = LOOPBACK };
	mnl_attr_put_u32(request, IFA_LOCAL, htobe32(++address));
	return netlink_call(netlink, NULL, NULL);
}

TEST_F(netlink, only_the_kernel_is_heard)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
	struct nlmsghdr message = { .nlmsg_len = sizeof(message) };
	socklen_t length = sizeof(struct sockaddr_nl);
	struct sockaddr_nl name;

	ASSERT_EQ(0, getsockname(mnl_socket_get_fd(self->tested->socket),
				 (void *)&name, &length));
	EXPECT_EQ(-1, sendto(fd, &message, sizeof(message), 0, (void *)&name,
			     length));
	EXPECT_EQ(ECONNREFUSED, errno);
}

static void count(const struct nlmsghdr *message, void *heard)
{
	++*(u32 *)heard;
}

TEST_F(netlink, nothing_is_lost_once_an_overrun_has_been_told)
{
	int bytes = 4096;
	u32 heard = 0;

	setsockopt(mnl_socket_get_fd(self->tested->socket), SOL_SOCKET,
		   SO_RCVBUF, &bytes, sizeof(bytes));
	ASSERT_EQ(0, netlink_subscribe(self->tested, RTNLGRP_IPV4_IFADDR));
	for (u32 i = 0; i < 100; i++)
		ASSERT_EQ(0, add_address(self->other));
	EXPECT_EQ(-ENOBUFS, netlink_listen(self->tested, count, &heard));
	heard = 0;
	ASSERT_EQ(0, add_address(self->other));
	EXPECT_EQ(0, netlink_listen(self->tested, count, &heard));
	EXPECT_EQ(1, heard);
}

static void change_once(const struct nlmsghdr *message, void *other)
{
	static bool changed;

	changed = changed || !add_address(other);
}

static int dump_addresses(struct netlink *netlink, struct netlink *other)
{
	struct ifaddrmsg *header = mnl_nlmsg_put_extra_header(
		netlink_begin(netlink, RTM_GETADDR, NLM_F_DUMP),
		sizeof(*header));

	header->ifa_family = AF_INET;
	return netlink_call(netlink, change_once, other);
}

TEST_F(netlink, a_dump_that_meets_a_change_says_so)
{
	for (u32 i = 0; i < ADDRESSES; i++)
		ASSERT_EQ(0, add_address(self->other));
	EXPECT_EQ(-EINTR, dump_addresses(self->tested, self->other));
	EXPECT_EQ(0, dump_addresses(self->tested, self->other));
}

TEST_HARNESS_MAIN
