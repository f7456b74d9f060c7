/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How many of something each IP address has. */
#ifndef INA_INAD_NET_IP_COUNT_H
#define INA_INAD_NET_IP_COUNT_H

#include <util/net/address.h>

struct ip_counts {
	void *tree;
};

u32 ip_count_of(const struct ip_counts *counts, const struct ina_addr *addr);
void ip_count_add(struct ip_counts *counts, const struct ina_addr *addr, int change);

#endif /* INA_INAD_NET_IP_COUNT_H */
