/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The module's flows and jobs, over generic netlink. All these functions fail
 * with -ENODEV if the module is not loaded.
 */
#ifndef INA_TOOLS_OPERATE_LOCAL_MODULE_H
#define INA_TOOLS_OPERATE_LOCAL_MODULE_H

#include "settings.h"

/**
 * job_new() - create an administrator's job in the module
 * @number: the job's number
 * @job: its size, key, root and MTU
 * @uid: the only user whose sockets may join it
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int job_new(u32 number, const struct ina_job *job, u32 uid,
	    char error[INA_ERROR_BYTES]);

/**
 * job_del() - delete an administrator's job, but leave its flows running
 * @number: the job's number
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int job_del(u32 number, char error[INA_ERROR_BYTES]);

/* Appends to the JSON arrays @flows and @jobs. */
int module_list(json_t *flows, json_t *jobs, char error[INA_ERROR_BYTES]);
int module_set_job(u32 number, const struct settings *settings,
		   char error[INA_ERROR_BYTES]);
int module_set_tenancy(u32 number, u32 uid, const struct tenancy_change *change,
		       char error[INA_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_LOCAL_MODULE_H */
