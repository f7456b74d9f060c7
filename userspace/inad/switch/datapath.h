/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a job's fragments are merged: in XDP if it can be, else in userspace. */
#ifndef INA_INAD_SWITCH_DATAPATH_H
#define INA_INAD_SWITCH_DATAPATH_H

#include <util/net/datagram.h>

#include "job.h"

/* Rebuilds @job's tables from its leases, and gives them to the workers and XDP. */
void datapath_update(struct job *job);
void datapath_remove(struct job *job);
/* Sets @link to the link on which the authentic and fresh @join came, if XDP saw it. */
void datapath_learn(const struct join_message *join,
		    const struct ina_datagram_addrs *addrs,
		    struct ina_link *link);

/**
 * datapath_port_toward() - find the switch port that leads to a neighbour
 * @ip: the neighbour
 *
 * Return: the ifindex on which XDP saw its joins, or 0.
 */
u32 datapath_port_toward(const struct ina_addr *ip);

/**
 * datapath_counters() - sum the counters of XDP and the workers
 *
 * Context: takes each worker's lock in turn.
 * Return: the sums.
 */
struct ina_switch_counters datapath_counters(void);

/**
 * datapath_slots_in_use() - count the live slots of XDP and the workers
 *
 * Context: takes each worker's lock in turn.
 * Return: the count, which may be sampled and up to 100 ms old.
 */
u32 datapath_slots_in_use(void);

/**
 * datapath_held() - count each tenant's slots in XDP and the workers
 *
 * Return: the counts, valid until the next call.
 */
const struct ina_tenants *datapath_held(void);

#endif /* INA_INAD_SWITCH_DATAPATH_H */
