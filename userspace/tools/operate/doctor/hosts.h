/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the other hosts, and compares their configs with this one's. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_HOSTS_H
#define INA_TOOLS_OPERATE_DOCTOR_HOSTS_H

#include "finding.h"

void check_hosts(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_HOSTS_H */
