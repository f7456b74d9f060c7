// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The joins and routes that inad would make. */

#include <core/owner/spread/spread.h>
#include <tools/sim/net/network.h>

#include "groups.h"
#include "join.h"

static struct ina_ranks ranks_behind(const struct sim *sim, u32 node,
				     const struct sim_job *job, u32 neighbour)
{
	struct ina_ranks behind = {};

	if (neighbour < sim->hosts) {
		ina_ranks_add(&behind, neighbour - job->first);
		return behind;
	}
	for (u32 rank = 0; rank < job->ranks; rank++)
		if (sim_toward(sim, node, job->first + rank) == neighbour)
			ina_ranks_add(&behind, rank);
	return behind;
}

static void apply_policy(const struct sim *sim, u32 job,
			 struct ina_switch_job *table)
{
	const struct study_settings *policy =
		&study_policies[sim->scenario.policy];

	table->tenancy = sim->job[job].tenancy;
	table->plain = sim->scenario.policy != STUDY_DEFAULT;
	if (!policy->preempts) {
		table->tenancy.priority_max = 0;
		table->tenancy.weight = 0;
	}
	if (policy->partitioned) {
		table->own_slots = sim_partition_slots(&sim->scenario);
		table->first_slot = job * table->own_slots;
	}
}

void sim_table(struct sim *sim, u32 node, u32 index)
{
	struct sim_table *table = &sim->node[node].endpoint->table[index];
	const struct sim_job *job = &sim->job[index];
	u32 ranks = job->ranks - job->dedicated, parent = 0;
	struct ina_switch_job tables = { .tenant = index };
	struct ina_ranks left = job->joined;
	struct ina_layout layout;

	apply_policy(sim, index, &tables);
	for (u32 i = 1; i <= job->dedicated; i++)
		ina_ranks_add(&tables.dedicated, job->ranks - i);
	while (!ina_ranks_empty(&left)) {
		u32 neighbour = sim_toward(sim, node,
					   job->first + ina_ranks_first(&left));
		struct ina_ranks behind =
			ranks_behind(sim, node, job, neighbour);

		ina_ranks_keep(&behind, &left);
		ina_ranks_drop(&left, &behind);
		table->node[tables.neighbours] = neighbour;
		ina_switch_add_neighbour(&tables, &behind);
		if (neighbour == sim->node[node].parent)
			parent = tables.neighbours;
	}
	if (job->planned)
		sim_plan_table(sim, job, table, &tables);
	ina_served_set_tables(&table->served, &tables, ranks, parent);
	/* A study begins after its ranks have sent the layout. */
	if (sim->study) {
		ina_layout_make(&layout, job->labels, ranks);
		ina_served_set_layout(&table->served, &layout);
	}
}

void sim_tables(struct sim *sim, u32 job)
{
	for (u32 node = sim->hosts; node < sim->nodes; node++)
		if (sim->node[node].endpoint)
			sim_table(sim, node, job);
}

u32 sim_way(const struct sim *sim, u32 node, u32 way)
{
	return sim->scenario.one_armed ? sim->hosts + way - 1 :
					 sim->node[node].parent;
}

static u32 capacity_of_endpoint(const struct sim *sim)
{
	const struct study_network *network;
	double links, share;

	if (!sim->scenario.one_armed)
		return INA_CAPACITY_IN_PATH;
	if (!sim->study)
		return INA_CAPACITY_LINK;
	network = &sim->study->network;
	links = (network->one_armed_gbps ?: network->gbps) / network->gbps;
	share = network->one_armed_share ?: 1.0 / sim->study->jobs;
	return ina_min(INA_CAPACITY_LINK * links * share, INA_CAPACITY_IN_PATH);
}

/* Fills in the capacities of a host's config, and returns how many it has. */
static u32 capacities(const struct sim *sim, u32 capacity[INA_ENDPOINTS_MAX])
{
	u32 count = sim->scenario.slots ? sim->scenario.one_armed ?: 1 : 0;

	for (u32 i = 0; i < count; i++)
		capacity[i] = capacity_of_endpoint(sim);
	return count;
}

u32 sim_routes(const struct sim *sim, const struct ina_flow *flow,
	       u8 route[INA_COLUMNS_MAX])
{
	u32 capacity[INA_ENDPOINTS_MAX], count = capacities(sim, capacity);

	ina_spread(flow->params.size, flow->params.columns, capacity, count,
		   route);
	return count;
}

void sim_join(struct sim *sim, u32 node)
{
	struct ina_host *host = &sim->node[node].host->host;
	struct sim_job *job = &sim->job[host->hs.id];
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u32 capacity[INA_ENDPOINTS_MAX], count;

	if (!sim->scenario.slots)
		return;
	job->token = host->hs.params.token;
	ina_ranks_add(&job->joined, host->hs.rank);
	sim_tables(sim, host->hs.id);
	count = capacities(sim, capacity);
	for (u32 i = 0; i < count; i++)
		endpoint[i] = sim_addr(sim_way(sim, node, i + 1));
	ina_host_spread(host, endpoint, capacity, count);
}
