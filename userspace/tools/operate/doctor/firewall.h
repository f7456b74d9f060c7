/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Looks for rules of nftables or iptables that drop ina's packets. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_FIREWALL_H
#define INA_TOOLS_OPERATE_DOCTOR_FIREWALL_H

#include "finding.h"

void check_firewall(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_FIREWALL_H */
