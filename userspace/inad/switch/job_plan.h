/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's tables and neighbours at this switch under a plan. */
#ifndef INA_INAD_SWITCH_JOB_PLAN_H
#define INA_INAD_SWITCH_JOB_PLAN_H

#include "job.h"

/* Whether the plan @id is in force here, and has this switch in it. */
bool job_holds_plan(u64 id);
void job_choose_plan(struct job *job);
/* Joins the switches next to this one in the plan. @common is the job's basic claim. */
void job_join_peers(struct job *job, const struct join_message *common);
/* Fills @job->fast and the layouts of a job that has a plan. */
void job_plan_tables(struct job *job);

#endif /* INA_INAD_SWITCH_JOB_PLAN_H */
