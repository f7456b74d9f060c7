/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Decides which joins get a lease, and carries out leaves. */
#ifndef INA_INAD_SWITCH_ADMISSION_H
#define INA_INAD_SWITCH_ADMISSION_H

#include "job.h"

/**
 * job_take_join() - grant, renew or refuse a lease, and answer
 * @join: authentic and fresh
 * @addrs: its source and destination
 */
void job_take_join(const struct join_message *join,
		   const struct ina_datagram_addrs *addrs);

/**
 * job_take_leave() - end a lease
 * @leave: authentic and fresh; ignored if it has no lease
 */
void job_take_leave(const struct join_message *leave);

#endif /* INA_INAD_SWITCH_ADMISSION_H */
