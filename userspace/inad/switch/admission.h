/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Decides which joins get a lease, and carries out leaves. */
#ifndef INA_INAD_SWITCH_ADMISSION_H
#define INA_INAD_SWITCH_ADMISSION_H

#include "job.h"

void job_take_join(const struct join_message *join,
		   const struct ina_datagram_addrs *addrs);
void job_take_leave(const struct join_message *leave);

#endif /* INA_INAD_SWITCH_ADMISSION_H */
