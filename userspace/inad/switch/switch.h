/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * switch/ is the control plane of the switch endpoint. Main thread only; the threads
 * that add are in worker/.
 *
 * A join that passes admission.c becomes a lease (lease.c) of a job (job.c). When a
 * job's leases change, switch.c joins the switches next to this one, and datapath.c
 * rebuilds the job's tables (job_plan.c, under a plan) and gives them to XDP and the
 * workers. check.c tests that XDP's frames arrive. tenant.c numbers the tenants.
 *
 * May use: control, xdp, inad/log, inad/net, inad/xdp, inad/joins.
 */
#ifndef INA_INAD_SWITCH_SWITCH_H
#define INA_INAD_SWITCH_SWITCH_H

#include "job.h"

/*
 * Creates the job for a first @join, or completes the adopted @job. Returns NULL if
 * the table of jobs or tenants is full.
 */
struct job *job_admit(struct job *job, const struct join_message *join);

/**
 * jobs_refresh() - update all jobs, after the config, plans or network changed
 */
void jobs_refresh(void);

/**
 * switch_start() - start the workers, and adopt the jobs that XDP still has
 */
void switch_start(void);

#endif /* INA_INAD_SWITCH_SWITCH_H */
