/* SPDX-License-Identifier: GPL-2.0 */
/* The jobs that an administrator has made, and what makes a job valid. */
#ifndef INA_KMOD_JOBS_H
#define INA_KMOD_JOBS_H

#include "sock.h"

struct ina_admin_job {
	kuid_t uid;
	struct ina_job job;
	struct ina_settings settings;
	struct ina_tenancy_attrs tenancy;
};

/**
 * ina_jobs() - the jobs of a network namespace
 * @net: the namespace
 *
 * Return: its struct ina_admin_job by job number, to be used under ina_mutex.
 */
struct xarray *ina_jobs(struct net *net);

/**
 * ina_jobs_find() - look up a job that an administrator has made
 * @net: its network namespace
 * @id: its number
 *
 * Context: under ina_mutex.
 * Return: the job, or NULL.
 */
struct ina_admin_job *ina_jobs_find(struct net *net, u32 id);

int ina_jobs_init(void);

void ina_jobs_exit(void);

/**
 * ina_job_validate() - validate a job's description
 * @job: from a user
 *
 * Return: what is wrong with it, in words, or NULL.
 */
const char *ina_job_validate(const struct ina_job *job);

#endif /* INA_KMOD_JOBS_H */
