// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <core/handshake/handshake.h>
#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netdb.h>

#include "resolve.h"
#include "util/text.h"

bool ina_hostport_split(const char *text, char host[INA_HOSTNAME_BYTES],
			const char **port)
{
	const char *colon = strchr(text, ':'), *end, *rest;

	if (*text == '[') {
		end = strchr(++text, ']');
		if (!end || (end[1] && end[1] != ':'))
			return false;
		rest = end + 1;
	} else {
		/* With several colons it is a bare IPv6 address. */
		if (colon && colon == strrchr(text, ':'))
			end = colon;
		else
			end = text + strlen(text);
		rest = end;
	}
	if (end == text || end - text >= INA_HOSTNAME_BYTES)
		return false;
	memcpy(host, text, end - text);
	host[end - text] = '\0';
	*port = *rest ? rest + 1 : NULL;
	return true;
}

static struct ina_addr from_sockaddr(const struct sockaddr *sa)
{
	return ina_addr_from_socket((const union ina_sockaddr *)sa);
}

/*
 * Resolvers order a name's addresses differently on each host, and all ranks
 * must choose alike: IPv4 before IPv6, loopback last. 0 is no host at all.
 */
static int preference(const struct ina_addr *addr)
{
	const struct in6_addr *ip = (const struct in6_addr *)addr->ip;
	u32 ipv4 = ntohl(addr->ip[3]);

	if (ina_addr_is_v4(addr)) {
		if (!ipv4 || IN_MULTICAST(ipv4) || ipv4 == INADDR_BROADCAST)
			return 0;
		return ipv4 >> 24 == IN_LOOPBACKNET ? 3 : 5;
	}
	if (IN6_IS_ADDR_UNSPECIFIED(ip) || IN6_IS_ADDR_MULTICAST(ip))
		return 0;
	if (IN6_IS_ADDR_LINKLOCAL(ip))
		return 1;
	return IN6_IS_ADDR_LOOPBACK(ip) ? 2 : 4;
}

int ina_name_resolve(const char *name, struct ina_addr *addr,
		     char error[INA_ERROR_BYTES])
{
	struct addrinfo hints = { .ai_socktype = SOCK_DGRAM }, *list, *each;
	int err = getaddrinfo(name, NULL, &hints, &list);

	if (err)
		return ina_explain(error, -EHOSTUNREACH,
				   "cannot resolve \"%s\": %s", name,
				   gai_strerror(err));
	*addr = (struct ina_addr){};
	for (each = list; each; each = each->ai_next) {
		struct ina_addr found = from_sockaddr(each->ai_addr);

		if (preference(&found) > preference(addr))
			*addr = found;
	}
	freeaddrinfo(list);
	if (!preference(addr))
		return ina_explain(error, -EINVAL, "%s is not one host", name);
	return 0;
}

int ina_hostport_resolve(const char *name, const char *text,
			 struct ina_addr *addr, char error[INA_ERROR_BYTES])
{
	char host[INA_HOSTNAME_BYTES], setting[64], reason[INA_ERROR_BYTES];
	const char *port_text;
	u32 port = 0;
	int err = 0;

	if (!ina_hostport_split(text, host, &port_text))
		return ina_explain(
			error, -EINVAL,
			"%s is \"%.64s\"; give HOST, HOST:PORT or [IPV6]:PORT",
			name, text);
	snprintf(setting, sizeof(setting), "the port in %s", name);
	if (port_text)
		err = ina_parse_number(setting, port_text, 1, 65535, &port,
				       error);
	if (err)
		return err;
	/* A zone may name an interface of another host: see ina_root_zone(). */
	host[strcspn(host, "%")] = '\0';
	err = ina_name_resolve(host, addr, reason);
	if (err)
		return ina_explain(error, err,
				   "%s: %s; set INA_ROOT to rank 0's address",
				   name, reason);
	addr->port = htons(port);
	return 0;
}

#define PREFERENCE_LINK_LOCAL 1
#define PREFERENCE_NAMED 6
#define PREFERENCE_LOOPBACK 7

static const char *root_variable(void)
{
	return ina_getenv("INA_ROOT") ? "INA_ROOT" : "MASTER_ADDR";
}

int ina_root_zone(char ifname[IF_NAMESIZE], char error[INA_ERROR_BYTES])
{
	const char *text = ina_getenv(root_variable()), *port, *zone;
	char host[INA_HOSTNAME_BYTES];
	u32 index = 0;

	if (!text || !ina_hostport_split(text, host, &port) ||
	    !strchr(host, '%'))
		return 0;
	zone = strchr(host, '%') + 1;
	if (ina_parse_number("", zone, 1, INT_MAX, &index, error))
		index = if_nametoindex(zone);
	*error = '\0';
	if (if_indextoname(index, ifname))
		return 0;
	return ina_explain(
		error, -EINVAL,
		"%s is \"%.64s\", but this host has no such interface; set INA_IFNAME to the one that reaches rank 0",
		root_variable(), text);
}

/* The address by which the launcher or the user knows rank 0, else zeros. */
static struct ina_addr named_root(void)
{
	const char *text = ina_getenv(root_variable());
	char error[INA_ERROR_BYTES];
	struct ina_addr addr;

	if (text && !ina_hostport_resolve("", text, &addr, error))
		return addr;
	return (struct ina_addr){};
}

static int preference_as_root(const struct ifaddrs *each, const char *ifname,
			      bool one_netns, const struct ina_addr *named)
{
	const struct sockaddr *sa = each->ifa_addr;
	size_t length = strcspn(each->ifa_name, ":");
	struct ina_addr addr;

	if (!sa || (sa->sa_family != AF_INET && sa->sa_family != AF_INET6) ||
	    !(each->ifa_flags & IFF_UP))
		return 0;
	if (*ifname &&
	    (strncmp(each->ifa_name, ifname, length) || ifname[length]))
		return 0;
	addr = from_sockaddr(sa);
	if (ina_addr_is_loopback(&addr))
		return one_netns ? PREFERENCE_LOOPBACK + ina_addr_is_v4(&addr) :
				   0;
	/* The other ranks reach it only if they are told an interface too. */
	if (preference(&addr) == PREFERENCE_LINK_LOCAL && !*ifname)
		return 0;
	if (!memcmp(addr.ip, named->ip, sizeof(addr.ip)))
		return PREFERENCE_NAMED;
	return preference(&addr);
}

u32 ina_local_addresses(const char *ifname, bool one_netns,
			struct ina_addr *addrs, u32 most)
{
	struct ina_addr named = one_netns ? (struct ina_addr){} : named_root();
	struct ifaddrs *list, *each;
	u32 count = 0;

	if (getifaddrs(&list))
		return 0;
	for (int want = PREFERENCE_LOOPBACK + 1; want; want--)
		for (each = list; each && count < most; each = each->ifa_next)
			if (preference_as_root(each, ifname, one_netns,
					       &named) == want)
				addrs[count++] = from_sockaddr(each->ifa_addr);
	freeifaddrs(list);
	return count;
}

bool ina_hostlist_first(const char *list, char host[INA_HOSTNAME_BYTES])
{
	size_t used = 0;

	while (*list && *list != ',') {
		bool range = *list == '[';
		const char *start = list + range;
		size_t length = range ? strspn(start, "0123456789") :
					strcspn(start, "[],");

		if (!length || used + length >= INA_HOSTNAME_BYTES)
			return false;
		memcpy(host + used, start, length);
		used += length;
		list = range ? strchr(start, ']') : start + length;
		if (!list)
			return false;
		list += range;
	}
	host[used] = '\0';
	return used;
}
