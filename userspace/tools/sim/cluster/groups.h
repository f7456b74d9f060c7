/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The groups in which floats are added, by hosts' configs or by a plan. */
#ifndef INA_SIM_CLUSTER_GROUPS_H
#define INA_SIM_CLUSTER_GROUPS_H

#include <tools/sim/net/world.h>

/**
 * sim_labels() - the groups that a host's config names
 * @sim: the simulation
 * @host: the host's node
 */
struct ina_labels sim_labels(const struct sim *sim, u32 host);

/**
 * sim_job_labels() - the ranks' groups, as the job is to agree on them
 * @sim: the simulation
 * @job: the job
 * @labels: receives an item for each rank that sends
 */
void sim_job_labels(const struct sim *sim, const struct sim_job *job,
		    struct ina_labels *labels);

/**
 * sim_plan_labels() - the groups in which the plan has a reducer add
 * @sim: the simulation
 * @job: the job
 * @reducer: the reducer's rank
 * @labels: receives an item for each rank that sends
 */
void sim_plan_labels(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_labels *labels);

/* The groups of sim_plan_labels(), as a layout. */
void sim_plan_layout(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_layout *layout);

/**
 * sim_plan_host() - give a host the plan's groups, or take them back
 * @sim: the simulation
 * @node: a host whose flow has started
 * @planned: true to give them
 */
void sim_plan_host(struct sim *sim, u32 node, bool planned);

/* Adds the plan to @tables, which have their neighbours, and its layouts to @table. */
void sim_plan_table(const struct sim *sim, const struct sim_job *job,
		    struct sim_table *table, struct ina_switch_job *tables);

#endif /* INA_SIM_CLUSTER_GROUPS_H */
