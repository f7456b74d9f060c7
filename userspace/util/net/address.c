// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>

#include "address.h"

struct ina_addr_string ina_addr_format(const struct ina_addr *addr,
				       bool with_port)
{
	bool v4 = ina_addr_is_v4(addr);
	char ip[INET6_ADDRSTRLEN];
	struct ina_addr_string out;

	inet_ntop(ina_addr_family(addr), &addr->ip[v4 ? 3 : 0], ip, sizeof(ip));
	if (with_port)
		snprintf(out.text, sizeof(out.text), v4 ? "%s:%u" : "[%s]:%u",
			 ip, ntohs(addr->port));
	else
		strcpy(out.text, ip);
	return out;
}

void ina_ip_set(struct ina_addr *addr, int family, const void *bytes)
{
	*addr = (struct ina_addr){ .ip[2] = htonl(0xffff) };
	if (family == AF_INET)
		memcpy(&addr->ip[3], bytes, sizeof(addr->ip[3]));
	else
		memcpy(addr->ip, bytes, sizeof(addr->ip));
}

bool ina_ip_parse(const char *text, struct ina_addr *addr)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	struct in6_addr bytes;

	if (inet_pton(family, text, &bytes) != 1)
		return false;
	ina_ip_set(addr, family, &bytes);
	return true;
}

bool ina_ip_is_any(const struct ina_addr *addr)
{
	return !addr->ip[3] && (ina_addr_is_v4(addr) ||
				!(addr->ip[0] | addr->ip[1] | addr->ip[2]));
}

bool ina_ip_is_unicast(const struct ina_addr *addr)
{
	struct in6_addr v6;

	if (ina_ip_is_any(addr))
		return false;
	if (ina_addr_is_v4(addr))
		return !IN_MULTICAST(ntohl(addr->ip[3])) &&
		       addr->ip[3] != INADDR_BROADCAST;
	memcpy(&v6, addr->ip, sizeof(v6));
	return !IN6_IS_ADDR_MULTICAST(&v6) && !IN6_IS_ADDR_LINKLOCAL(&v6);
}

struct ina_addr ina_addr_from_socket(const union ina_sockaddr *name)
{
	struct ina_addr addr;

	if (name->any.sa_family == AF_INET)
		ina_ip_set(&addr, AF_INET, &name->v4.sin_addr);
	else
		ina_ip_set(&addr, AF_INET6, &name->v6.sin6_addr);
	addr.port = name->v4.sin_port;
	return addr;
}

socklen_t ina_addr_to_family(const struct ina_addr *addr, int family,
			     union ina_sockaddr *name)
{
	memset(name, 0, sizeof(*name));
	name->v4.sin_port = addr->port;
	if (family == AF_INET &&
	    (ina_addr_is_v4(addr) || ina_ip_is_any(addr))) {
		name->v4.sin_family = AF_INET;
		name->v4.sin_addr.s_addr = addr->ip[3];
		return sizeof(name->v4);
	}
	name->v6.sin6_family = AF_INET6;
	memcpy(&name->v6.sin6_addr, addr->ip, sizeof(addr->ip));
	return sizeof(name->v6);
}
