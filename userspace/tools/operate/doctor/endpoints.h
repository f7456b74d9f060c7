/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Has inad send a join and test packets to each switch endpoint. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_ENDPOINTS_H
#define INA_TOOLS_OPERATE_DOCTOR_ENDPOINTS_H

#include "finding.h"

void check_endpoints(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_ENDPOINTS_H */
