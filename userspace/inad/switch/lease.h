/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Creates, renews, answers and expires a job's leases. */
#ifndef INA_INAD_SWITCH_LEASE_H
#define INA_INAD_SWITCH_LEASE_H

#include "job.h"

/* How many leases the machine at @ip holds as a child, over all jobs. */
u32 lease_count_at(const struct ina_addr *ip);
void lease_drop(struct job *job, struct lease *lease);
/* Creates the lease if it is new, and calls job_changed() if anything differs. */
struct lease *lease_renew(struct job *job, const struct join_message *join,
			  const struct ina_datagram_addrs *addrs, bool parent);
/* Sends the lease's holder an answer: always if @asked, else only after a change. */
void lease_answer(const struct job *job, struct lease *lease, bool asked);

#endif /* INA_INAD_SWITCH_LEASE_H */
