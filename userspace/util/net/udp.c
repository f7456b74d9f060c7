// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "udp.h"

#include <errno.h>
#include <net/if.h>
#include <netinet/udp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "datagram.h"
#include "util/text.h"

#define BUFFER_BYTES (4 << 20)

static int close_with_errno(int fd)
{
	int err = -errno;

	close(fd);
	return err;
}

static int open_on(bool v4, const char *ifname)
{
	int fd = socket(v4 ? AF_INET : AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	if (*ifname &&
	    setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, ifname, strlen(ifname)))
		return close_with_errno(fd);
	return fd;
}

/* Whether @ifname has an IPv4 address that a socket outside any VRF can use. */
static bool in_default_vrf(const char *ifname)
{
	int fd = open_on(true, "");
	struct ifreq request = {};
	bool usable;

	if (fd < 0)
		return false;
	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", ifname);
	usable = !ioctl(fd, SIOCGIFADDR, &request) &&
		 !bind(fd, &request.ifr_addr, sizeof(request.ifr_addr));
	close(fd);
	return usable;
}

/*
 * Linux answers ARP for any of its addresses on every interface. So where two
 * are on one network, datagrams for @ifname may arrive on the other, and a socket
 * that is bound to @ifname would miss them. This one only sends by it.
 */
static int open_sending_by(const char *ifname)
{
	u32 index = if_nametoindex(ifname);
	int fd = index ? open_on(true, "") : -errno;

	if (fd >= 0 &&
	    ina_socket_set(fd, IPPROTO_IP, IP_UNICAST_IF, htonl(index)))
		return close_with_errno(fd);
	return fd;
}

void ina_udp_set_dscp(int fd, u32 dscp)
{
	/* An IPv6 socket may send both versions; an IPv4 one refuses the second. */
	ina_socket_set(fd, IPPROTO_IP, IP_TOS, ina_tos(dscp));
	ina_socket_set(fd, IPPROTO_IPV6, IPV6_TCLASS, ina_tos(dscp));
}

int ina_udp_open(bool v4, const char *ifname)
{
	/*
	 * Long enough for a device's queue to drain. Datagrams for a dead
	 * neighbour would block for longer.
	 */
	const struct timeval send_timeout = { .tv_usec = 10000 };
	int fd = v4 && *ifname && in_default_vrf(ifname) ?
			 open_sending_by(ifname) :
			 open_on(v4, ifname);

	if (fd < 0)
		return fd;
	/* The flow works without any of these, only less well. */
	if (ina_socket_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, BUFFER_BYTES))
		ina_socket_set(fd, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
	if (ina_socket_set(fd, SOL_SOCKET, SO_SNDBUFFORCE, BUFFER_BYTES))
		ina_socket_set(fd, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &send_timeout,
		   sizeof(send_timeout));
	ina_udp_set_dscp(fd, 0);
	if (v4) {
		ina_socket_set(fd, IPPROTO_IP, IP_RECVTOS, 1);
		return fd;
	}
	ina_socket_set(fd, IPPROTO_IPV6, IPV6_RECVTCLASS, 1);
	/* XDP leaves the UDP checksum out; ina's own covers the datagram. */
	if (ina_socket_set(fd, IPPROTO_IPV6, IPV6_V6ONLY, 1) ||
	    ina_socket_set(fd, IPPROTO_UDP, UDP_NO_CHECK6_RX, 1))
		return close_with_errno(fd);
	return fd;
}

int ina_udp_bind(int fd, bool v4, u16 port)
{
	struct ina_addr any = { .ip[2] = v4 ? htonl(0xffff) : 0,
				.port = htons(port) };
	union ina_sockaddr name;
	socklen_t size = ina_addr_to_socket(&any, &name);

	return bind(fd, &name.any, size) ? -errno : 0;
}

int ina_udp_bind_rank_port(int fd, bool v4, const struct ina_tunables *tune)
{
	char ignored[INA_ERROR_BYTES];
	int err = -EADDRINUSE;
	u32 seed = 0;

	ina_random(&seed, sizeof(seed), ignored);
	for (u32 i = 0; err == -EADDRINUSE; i++) {
		u16 port = ina_pick_rank_port(tune, seed, i);

		if (!port)
			break;
		err = ina_udp_bind(fd, v4, port);
	}
	return err;
}

int ina_udp_route(const struct ina_addr *to, const char *ifname,
		  struct ina_addr *source)
{
	bool v4 = ina_addr_is_v4(to);
	int fd = open_on(v4, ifname), mtu;
	socklen_t mtu_size = sizeof(mtu);
	union ina_sockaddr name;
	socklen_t size = ina_addr_to_socket(to, &name);

	if (fd < 0)
		return fd;
	if (connect(fd, &name.any, size) || getsockname(fd, &name.any, &size) ||
	    getsockopt(fd, v4 ? IPPROTO_IP : IPPROTO_IPV6,
		       v4 ? IP_MTU : IPV6_MTU, &mtu, &mtu_size))
		return close_with_errno(fd);
	close(fd);
	*source = ina_addr_from_socket(&name);
	return mtu;
}

unsigned int ina_udp_capacity(int fd, unsigned int size)
{
	socklen_t length = sizeof(int);
	int bytes = 0;

	getsockopt(fd, SOL_SOCKET, SO_RCVBUF, &bytes, &length);
	/* The kernel charges for whole buffers and their bookkeeping. */
	return bytes / (size < 1600 ? 2304 : 4352);
}
