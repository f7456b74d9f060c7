// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <core/owner/spread/spread.h>
#include <tools/sim/net/random.h>
#include <util/must.h>

#include "join.h"
#include "memory.h"
#include "overrides.h"

static void apply_policy(const struct sim *sim, struct ina_flow *flow)
{
	const struct study_settings *policy =
		&study_policies[sim->scenario.policy];
	struct ina_tunables *tune = &flow->tune;

	if (!policy->two_windows)
		tune->collision_threshold = 1000;
	/* Past a one-armed endpoint most fragments go direct, and need no slot. */
	if (policy->partitioned && !sim->scenario.one_armed) {
		tune->window_max = ina_min(tune->window_max,
					   sim_partition_slots(&sim->scenario));
		tune->window_min = ina_min(tune->window_min, tune->window_max);
	}
	flow->windows.baseline = sim->scenario.policy != STUDY_DEFAULT;
	ina_windows_init(&flow->windows, tune);
}

void sim_start_limited(struct sim *sim, u32 node)
{
	struct ina_host *host = &sim->node[node].host->host;
	u32 ring_bytes = sim_ring_bytes(&sim->scenario);
	struct ina_memory *memory = sim_memory_get(node);

	host->hs.params.window =
		ina_min(host->hs.params.window, sim->scenario.window);
	if (sim->node[node].host->batches)
		ina_host_start_batched(host, memory, ring_bytes, false,
				       sim->now);
	else
		ina_host_start(host, memory, ring_bytes, sim->now);
	apply_policy(sim, &host->memory->flow);
	if (sim->scenario.staged)
		host->memory->flow.stage.size = sim->scenario.staged;
}

void sim_force_open(struct sim *sim, u32 node, struct ina_flow *flow)
{
	const struct sim_scenario *scenario = &sim->scenario;
	const struct sim_job *job = &sim->job[sim->node[node].job];
	struct ina_params params = { .token = job->token,
				     .first_seq = sim_mix(job->token) };
	u8 route[INA_COLUMNS_MAX];
	u32 endpoints;

	ina_params_make(&params, job->ranks, job->dedicated,
			ina_payload_for_mtu(scenario->mtu, true));
	ina_flow_init(flow, &params, &scenario->tune, node - job->first,
		      scenario->tune.ring_bytes, sim->now);
	apply_policy(sim, flow);
	flow->state = INA_STATE_OPEN;
	flow->control = (struct ina_control){};
	endpoints = sim_routes(sim, flow, route);
	ina_route_set(flow, endpoints, 0, route);
	for (u32 way = 1; way <= endpoints; way++)
		ina_endpoint(flow, way)->reach = flow->others;
}

struct ina_host *sim_force_owner(struct sim *sim, u32 node)
{
	const struct sim_job *job = &sim->job[sim->node[node].job];
	struct ina_host *owner = must_alloc(1, sizeof(*owner));

	owner->memory = sim_memory_get(node);
	ina_layout_make(&owner->layout, job->labels,
			job->ranks - job->dedicated);
	owner->has_layout = true;
	sim_force_open(sim, node, &owner->memory->flow);
	owner->hs.params = owner->memory->flow.params;
	owner->hs.rank = owner->memory->flow.rank;
	owner->ring_bytes = owner->memory->flow.ring_bytes;
	return owner;
}

void sim_force_capacities(struct sim *sim, struct ina_host *host)
{
	struct ina_endpoint_list *list = &host->agreement.params.list;

	if (!list->common)
		return;
	for (u32 i = 0; i < list->count; i++)
		list->capacity[i] = sim_random(sim, sim->scenario.ranks + 2) *
				    INA_CAPACITY_LINK;
	ina_spread_announce(host);
}

void sim_wipe_endpoint(struct sim_endpoint *endpoint)
{
	struct ina_switch *sw = &endpoint->sw;
	size_t traces = (size_t)sw->slots * sw->traces_per_slot;

	for (u32 i = 0; i < sw->slots; i++)
		ina_switch_release(sw, &sw->slot[i]);
	memset(sw->slot, 0, sw->slots * sizeof(*sw->slot));
	memset(sw->trace, 0, traces * sizeof(*sw->trace));
	memset(sw->kept, 0, traces * sizeof(*sw->kept));
	for (u32 job = 0; job < endpoint->sim->scenario.jobs; job++) {
		endpoint->tenants.of[job].held = 0;
		endpoint->table[job].served.has_layout = false;
		ina_served_refresh(&endpoint->table[job].served);
	}
}
