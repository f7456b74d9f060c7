/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * For --measure: the rates of the hosts that check_hosts() has found and of
 * their endpoints, and the speed-up to expect.
 */
#ifndef INA_TOOLS_OPERATE_DOCTOR_RATES_H
#define INA_TOOLS_OPERATE_DOCTOR_RATES_H

#include "finding.h"

void check_rates(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_RATES_H */
