/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Checks the kernel's version, and whether the module is loaded or why not. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_KERNEL_H
#define INA_TOOLS_OPERATE_DOCTOR_KERNEL_H

#include "finding.h"

void check_kernel(struct doctor *doctor);
void check_module(struct doctor *doctor);

#endif /* INA_TOOLS_OPERATE_DOCTOR_KERNEL_H */
