/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Checks the interfaces that inad has put XDP on, or will when a job starts. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_INTERFACES_H
#define INA_TOOLS_OPERATE_DOCTOR_INTERFACES_H

#include "finding.h"

void check_interfaces(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_INTERFACES_H */
