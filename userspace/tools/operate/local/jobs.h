/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/local inspects and changes the flows, jobs and tunables of this host.
 * settings.h parses the changes, and module.h is the netlink client. This
 * header joins the module's flows with those of libina's engine, which inad
 * reports, into one list. tenancy.h, tune.h and meter.h build on that list.
 * May use: control.
 */
#ifndef INA_TOOLS_OPERATE_LOCAL_JOBS_H
#define INA_TOOLS_OPERATE_LOCAL_JOBS_H

#include "settings.h"

/**
 * jobs_report() - list this host's flows, and the jobs that an administrator made
 * @job: the only job to list, or NULL for all
 * @error: gets the reason for a failure
 *
 * Return: the report of ina job, sorted by job and rank, or NULL with errno
 * ENOENT.
 */
json_t *jobs_report(const u32 *job, char error[INA_ERROR_BYTES]);

/**
 * job_set() - change a job's flows on this host, of either owner
 * @number: the job's number
 * @settings: the changes; only the module's flows can take new endpoints
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno.
 */
int job_set(u32 number, const struct settings *settings,
	    char error[INA_ERROR_BYTES]);

/* Whether two entries of a report's "flows" describe the same flow. */
bool flow_same(const json_t *a, const json_t *b);

#endif /* INA_TOOLS_OPERATE_LOCAL_JOBS_H */
