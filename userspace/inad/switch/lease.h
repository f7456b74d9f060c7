/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Creates, renews, answers and expires a job's leases. */
#ifndef INA_INAD_SWITCH_LEASE_H
#define INA_INAD_SWITCH_LEASE_H

#include "job.h"

u32 lease_count_at(const struct ina_addr *ip);
void lease_drop(struct job *job, struct lease *lease);
struct lease *lease_renew(struct job *job, const struct join_message *join,
			  const struct ina_datagram_addrs *addrs, bool parent);
void lease_answer(const struct job *job, struct lease *lease, bool asked);

#endif /* INA_INAD_SWITCH_LEASE_H */
