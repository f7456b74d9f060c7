/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Checks that inad runs, that its config is valid, and that it can use XDP. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_INAD_H
#define INA_TOOLS_OPERATE_DOCTOR_INAD_H

#include "finding.h"

void check_inad(struct doctor *doctor);
void check_config(struct doctor *doctor);
void check_xdp(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_INAD_H */
