/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's tables and neighbours at this switch under a plan. */
#ifndef INA_INAD_SWITCH_JOB_PLAN_H
#define INA_INAD_SWITCH_JOB_PLAN_H

#include "job.h"

bool job_holds_plan(u64 id);
void job_choose_plan(struct job *job);
void job_join_peers(struct job *job, const struct join_message *common);
void job_plan_tables(struct job *job);

#endif /* INA_INAD_SWITCH_JOB_PLAN_H */
