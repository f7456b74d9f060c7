/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Control messages of UDP sockets, for libina and inad. */
#ifndef INA_UTIL_NET_CMSG_H
#define INA_UTIL_NET_CMSG_H

#include <core/packet.h>
#include <netinet/in.h>
#include <sys/socket.h>

static inline bool ina_cmsg_is(const struct cmsghdr *cmsg, int level, int type)
{
	return cmsg->cmsg_level == level && cmsg->cmsg_type == type;
}

/**
 * ina_cmsg_read_local() - read a datagram's destination address
 * @cmsg: any control message; only PKTINFO counts
 * @local: gets the IP address
 */
static inline void ina_cmsg_read_local(const struct cmsghdr *cmsg,
				       struct ina_addr *local)
{
	const void *data = CMSG_DATA(cmsg);

	if (ina_cmsg_is(cmsg, SOL_IPV6, IPV6_PKTINFO)) {
		memcpy(local->ip, data, sizeof(local->ip));
	} else if (ina_cmsg_is(cmsg, SOL_IP, IP_PKTINFO)) {
		local->ip[2] = htonl(0xffff);
		local->ip[3] =
			((const struct in_pktinfo *)data)->ipi_addr.s_addr;
	}
}

/**
 * ina_cmsg_put() - append a control message
 * @message: its control buffer must have room
 * @level: such as SOL_SOCKET
 * @type: such as SCM_RIGHTS
 * @data: is copied
 * @size: its length
 */
static inline void ina_cmsg_put(struct msghdr *message, int level, int type,
				const void *data, size_t size)
{
	struct cmsghdr *cmsg = message->msg_control + message->msg_controllen;

	memset(cmsg, 0, CMSG_SPACE(size));
	*cmsg = (struct cmsghdr){ CMSG_LEN(size), level, type };
	memcpy(CMSG_DATA(cmsg), data, size);
	message->msg_controllen += CMSG_SPACE(size);
}

/**
 * ina_cmsg_put_source() - set a datagram's source address
 * @message: its control buffer must have room
 * @from: with all zeros the kernel chooses
 */
static inline void ina_cmsg_put_source(struct msghdr *message,
				       const struct ina_addr *from)
{
	struct in_pktinfo v4 = { .ipi_spec_dst.s_addr = from->ip[3] };
	struct in6_pktinfo v6 = {};

	memcpy(&v6.ipi6_addr, from->ip, sizeof(from->ip));
	if (ina_addr_is_v4(from))
		ina_cmsg_put(message, SOL_IP, IP_PKTINFO, &v4, sizeof(v4));
	else if (!IN6_IS_ADDR_UNSPECIFIED(&v6.ipi6_addr))
		ina_cmsg_put(message, SOL_IPV6, IPV6_PKTINFO, &v6, sizeof(v6));
}

#endif /* INA_UTIL_NET_CMSG_H */
