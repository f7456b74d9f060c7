/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Setting a job's weight, quota and highest priority on this machine. */
#ifndef INA_TOOLS_OPERATE_LOCAL_TENANCY_H
#define INA_TOOLS_OPERATE_LOCAL_TENANCY_H

#include "settings.h"

/**
 * job_set_tenancy() - tell the module if it knows the job, and inad if that runs
 * @number: the job's number; it need not have a flow here
 * @change: the new values
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int job_set_tenancy(u32 number, const struct tenancy_change *change,
		    char error[INA_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_LOCAL_TENANCY_H */
