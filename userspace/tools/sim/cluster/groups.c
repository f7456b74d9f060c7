// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The groups that hosts' configs and a plan would put ranks in. */

#include <tools/sim/net/network.h>
#include <tools/sim/net/random.h>
#include <util/must.h>

#include "groups.h"

/* The switches between @host and the root, the outermost first. */
static struct ina_labels switches_above(const struct sim *sim, u32 host)
{
	struct ina_labels labels = {};

	for (u32 node = sim->node[host].parent; node != sim->root;
	     node = sim->node[node].parent) {
		memmove(labels.of + 1, labels.of,
			sizeof(labels.of) - sizeof(*labels.of));
		labels.of[0] = node;
	}
	return labels;
}

static void append(struct ina_labels *labels, u32 label)
{
	u32 depth = 0;

	while (labels->of[depth])
		depth++;
	labels->of[depth] = label;
}

struct ina_labels sim_labels(const struct sim *sim, u32 host)
{
	u64 chance = sim_mix(sim_mix(sim->scenario.seed) + host);
	struct ina_labels labels = {};

	if (sim->scenario.labels == SIM_LABELS_RANDOM) {
		for (u32 i = 0; i < INA_GROUP_LEVELS && chance % 8; i++) {
			labels.of[i] = 1 + (chance % 8 > 5);
			chance /= 8;
		}
		return labels;
	}
	if (sim->scenario.labels == SIM_LABELS_SOME && chance % 3 == 0)
		return labels;
	if (!sim->scenario.one_armed)
		labels = switches_above(sim, host);
	if (sim->scenario.labels == SIM_LABELS_FINER)
		append(&labels, 1 + chance % 2);
	return labels;
}

void sim_job_labels(const struct sim *sim, const struct sim_job *job,
		    struct ina_labels *labels)
{
	u32 ranks = job->ranks - job->dedicated;
	struct ina_labels seen = {};
	bool differ = false;

	for (u32 rank = 0; rank < ranks; rank++) {
		labels[rank] = sim_labels(sim, job->first + rank);
		if (!labels[rank].of[0])
			continue;
		differ |= seen.of[0] &&
			  memcmp(&seen, &labels[rank], sizeof(seen));
		seen = labels[rank];
	}
	if (!differ)
		memset(labels, 0, ranks * sizeof(*labels));
}

/* A sender is in one group for each switch on its way to the reducer. */
void sim_plan_labels(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_labels *labels)
{
	for (u32 rank = 0; rank < job->ranks - job->dedicated; rank++) {
		u32 node = sim->node[job->first + reducer].parent;

		labels[rank] = (struct ina_labels){};
		if (rank == reducer)
			continue;
		for (; node >= sim->hosts;
		     node = sim_toward(sim, node, job->first + rank))
			append(&labels[rank], node);
	}
}

void sim_plan_layout(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_layout *layout)
{
	struct ina_labels labels[INA_RANKS_MAX];

	sim_plan_labels(sim, job, reducer, labels);
	ina_layout_make(layout, labels, job->ranks - job->dedicated);
}

void sim_plan_host(struct sim *sim, u32 node, bool planned)
{
	struct ina_host *host = &sim->node[node].host->host;
	struct ina_layout layout;

	sim_plan_layout(sim, &sim->job[sim->node[node].job], host->hs.rank,
			&layout);
	ina_host_group(host, planned ? &layout : NULL);
}

/* The plan keeps the tree: a switch adds all that is not on the reducer's side. */
void sim_plan_table(const struct sim *sim, const struct sim_job *job,
		    struct sim_table *table, struct ina_switch_job *tables)
{
	struct ina_ranks reducers = {};

	if (!table->planned)
		table->planned =
			must_alloc(job->ranks, sizeof(*table->planned));
	for (u32 reducer = 0; reducer < job->ranks; reducer++) {
		struct ina_branch *branch = &tables->branch[reducer];

		ina_switch_merges(tables, reducer, &branch->merged);
		ina_ranks_drop(&branch->merged, &tables->dedicated);
		ina_ranks_fill(&branch->copies, tables->neighbours);
		sim_plan_layout(sim, job, reducer, &table->planned[reducer]);
	}
	/* Without all its ranks, what is merged here is no group. */
	if (ina_ranks_count(&tables->members) == job->ranks)
		ina_ranks_fill(&reducers, job->ranks);
	ina_served_set_layouts(&table->served, table->planned, &reducers);
	tables->planned = true;
}
