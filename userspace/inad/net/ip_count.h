/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A counter for each IP address, for limits per peer. It starts as zeros. */
#ifndef INA_INAD_NET_IP_COUNT_H
#define INA_INAD_NET_IP_COUNT_H

#include <util/net/address.h>

struct ip_counts {
	void *tree;
};

/**
 * ip_count_of() - read the counter of an address
 * @counts: the set of counters
 * @addr: its port is ignored
 *
 * Return: the counter, which is 0 for an unknown address.
 */
u32 ip_count_of(const struct ip_counts *counts, const struct ina_addr *addr);

/**
 * ip_count_add() - change the counter of an address, and free it if it reaches 0
 * @counts: the set of counters
 * @addr: its port is ignored
 * @change: may be negative
 */
void ip_count_add(struct ip_counts *counts, const struct ina_addr *addr,
		  int change);

#endif /* INA_INAD_NET_IP_COUNT_H */
