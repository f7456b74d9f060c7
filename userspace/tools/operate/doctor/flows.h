/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Checks the flows of the jobs that are running. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_FLOWS_H
#define INA_TOOLS_OPERATE_DOCTOR_FLOWS_H

#include "finding.h"

void check_flows(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_FLOWS_H */
