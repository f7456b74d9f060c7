// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "icmp.h"

#include <errno.h>
#include <time.h>

#include <linux/errqueue.h>

struct icmp_error {
	struct sock_extended_err what;
	union ina_sockaddr sender;
};

void ina_icmp_enable(int fd, bool v4, bool on)
{
	socklen_t size = sizeof(int);
	int value = on;

	setsockopt(fd, v4 ? IPPROTO_IP : IPPROTO_IPV6,
		   v4 ? IP_RECVERR : IPV6_RECVERR, &value, size);
	/* Turning it off drops the errors, but not the one that is pending. */
	if (!on)
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &value, &size);
}

static bool says_port_closed(const struct cmsghdr *cmsg,
			     const struct ina_addr *to)
{
	struct icmp_error error = {};
	struct ina_addr sender;

	if (cmsg->cmsg_type !=
	    (cmsg->cmsg_level == IPPROTO_IP ? IP_RECVERR : IPV6_RECVERR))
		return false;
	memcpy(&error, CMSG_DATA(cmsg),
	       ina_min(cmsg->cmsg_len - CMSG_LEN(0), sizeof(error)));
	sender = ina_addr_from_socket(&error.sender);
	return error.what.ee_errno == ECONNREFUSED &&
	       !memcmp(sender.ip, to->ip, sizeof(to->ip));
}

ssize_t ina_icmp_take(int fd, void *quoted, size_t size, struct ina_addr *to)
{
	union ina_sockaddr name = {};
	struct iovec iov = { quoted, size };
	u64 control[32];
	struct msghdr msg = { .msg_name = &name,
			      .msg_namelen = sizeof(name),
			      .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = control,
			      .msg_controllen = sizeof(control) };
	ssize_t got = recvmsg(fd, &msg, MSG_ERRQUEUE | MSG_DONTWAIT);

	if (got < 0)
		return -1;
	*to = ina_addr_from_socket(&name);
	for (struct cmsghdr *cmsg = CMSG_FIRSTHDR(&msg); cmsg;
	     cmsg = CMSG_NXTHDR(&msg, cmsg))
		if (says_port_closed(cmsg, to))
			return got;
	return 0;
}
