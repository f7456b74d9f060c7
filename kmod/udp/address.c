// SPDX-License-Identifier: GPL-2.0
#include <linux/in.h>
#include <net/ipv6.h>

#include "address.h"

void ina_addr_print(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	if (ina_addr_is_v4(addr))
		snprintf(text, INA_ADDR_TEXT, "%pI4:%u", &addr->ip[3],
			 ntohs(addr->port));
	else
		snprintf(text, INA_ADDR_TEXT, "[%pI6c]:%u", addr->ip,
			 ntohs(addr->port));
}

bool ina_addr_is_host(const struct ina_addr *addr)
{
	__be32 v4 = addr->ip[3];

	if (ina_addr_is_v4(addr))
		return v4 && !ipv4_is_multicast(v4) && !ipv4_is_lbcast(v4);
	return !ipv6_addr_any(ina_in6(addr)) &&
	       !ipv6_addr_is_multicast(ina_in6(addr));
}
