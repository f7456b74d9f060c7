/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The groups in which floats are added, by hosts' configs or by a plan. */
#ifndef INA_SIM_CLUSTER_GROUPS_H
#define INA_SIM_CLUSTER_GROUPS_H

#include <tools/sim/net/world.h>

/* The groups that @host's config names. */
struct ina_labels sim_labels(const struct sim *sim, u32 host);
/* The groups of each rank that sends, as the job is to agree on them. */
void sim_job_labels(const struct sim *sim, const struct sim_job *job,
		    struct ina_labels *labels);
/* The groups in which the plan has @reducer add, as labels and as a layout. */
void sim_plan_labels(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_labels *labels);
void sim_plan_layout(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_layout *layout);
/* Gives a host whose flow has started the plan's groups, or takes them back. */
void sim_plan_host(struct sim *sim, u32 node, bool planned);
/* Adds the plan to @tables, which have their neighbours, and its layouts to @table. */
void sim_plan_table(const struct sim *sim, const struct sim_job *job,
		    struct sim_table *table, struct ina_switch_job *tables);

#endif /* INA_SIM_CLUSTER_GROUPS_H */
