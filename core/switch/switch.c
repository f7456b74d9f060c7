// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sets up a job's tables. Nothing here runs for each packet. */
#include <core/switch/switch.h>

#define INA_ADD_COUNTER(name, text) sum->name += part->name;

void ina_switch_counters_add(struct ina_switch_counters *sum,
			     const struct ina_switch_counters *part)
{
	INA_SWITCH_COUNTERS(INA_ADD_COUNTER)
}

void ina_switch_add_neighbour(struct ina_switch_job *job,
			      const struct ina_ranks *ranks)
{
	struct ina_ranks left = *ranks;
	u8 neighbour = job->neighbours++;

	ina_ranks_drop(&left, &job->members);
	job->behind[neighbour] = left;
	ina_ranks_join(&job->members, &left);
	while (!ina_ranks_empty(&left)) {
		u8 rank = ina_ranks_pop(&left);

		job->toward[rank] = neighbour;
		job->back[rank] = neighbour;
	}
}

void ina_switch_job_clear(struct ina_switch_job *job)
{
	memset(job, 0, sizeof(*job));
}

void ina_switch_set_limits(struct ina_switch_job *job, u32 tenant,
			   const struct ina_tenancy *tenancy, u32 ps_per_byte)
{
	job->tenant = tenant;
	job->tenancy = *tenancy;
	job->ps_per_byte = ps_per_byte;
}

void ina_switch_set_dedicated(struct ina_switch_job *job, u32 size, u32 count)
{
	for (u32 i = 1; i <= count; i++)
		ina_ranks_add(&job->dedicated, size - i);
}

void ina_switch_plan_begin(struct ina_switch_job *job,
			   const struct ina_ranks *members)
{
	ina_switch_job_clear(job);
	job->planned = true;
	/* A rank that does not pass this switch gets a neighbour that is not in use. */
	memset(job->back, INA_RANKS_MAX - 1, sizeof(job->back));
	job->members = *members;
	job->unserved = *members;
}

void ina_switch_plan_sender(struct ina_switch_job *job, u8 rank, u8 neighbour)
{
	ina_ranks_add(&job->behind[neighbour], rank);
	job->back[rank] = neighbour;
}

void ina_switch_plan_reducer(struct ina_switch_job *job, u8 rank, u8 neighbour,
			     const struct ina_branch *branch)
{
	job->toward[rank] = neighbour;
	job->branch[rank] = *branch;
	ina_ranks_remove(&job->unserved, rank);
}

void ina_switch_plan_end(struct ina_switch_job *job, u32 neighbours,
			 bool overflows)
{
	job->neighbours = neighbours;
	if (overflows)
		ina_ranks_clear(&job->members);
}

void ina_switch_plan_trim(struct ina_switch_job *job, u8 reducer, u32 senders)
{
	struct ina_ranks all;

	ina_ranks_fill(&all, senders);
	ina_ranks_keep(&job->branch[reducer].merged, &all);
}
