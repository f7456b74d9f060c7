/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a job's fragments are merged: in XDP if it can be, else in userspace. */
#ifndef INA_INAD_SWITCH_DATAPATH_H
#define INA_INAD_SWITCH_DATAPATH_H

#include <util/net/datagram.h>

#include "job.h"

/* Makes @job's tables from its leases. */
void datapath_update(struct job *job);
void datapath_remove(struct job *job);
/* Sets @link to the way that the authentic and fresh @join came, if XDP saw it. */
void datapath_learn(const struct join_message *join,
		    const struct ina_datagram_addrs *addrs, struct ina_link *link);
/* The device on which XDP saw the joins of a neighbour at @ip, or 0. */
u32 datapath_port_toward(const struct ina_addr *ip);

/* Of XDP and userspace together. */
struct ina_switch_counters datapath_counters(void);
u32 datapath_slots_in_use(void);
/* Valid until the next call. */
const struct ina_tenants *datapath_held(void);

#endif /* INA_INAD_SWITCH_DATAPATH_H */
