// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <tools/sim/net/events.h>
#include <tools/sim/net/network.h>
#include <tools/sim/net/random.h>
#include <util/must.h>

#include "build.h"
#include "endpoint.h"
#include "groups.h"

struct sim *sim_begin(const struct sim_scenario *scenario)
{
	struct sim *sim = must_alloc(1, sizeof(*sim));

	sim->scenario = *scenario;
	if (!study_policies[scenario->policy].merges)
		sim->scenario.slots = 0;
	sim->scenario.results = scenario->results ?: SIM_RESULTS;
	sim->random = sim_mix(scenario->seed);
	sim->now = SIM_EPOCH;
	sim->queue.wheel =
		must(reallocarray(NULL, SIM_WHEEL, sizeof(*sim->queue.wheel)));
	sim->job = must_alloc(scenario->jobs, sizeof(*sim->job));
	for (u32 i = 0; i < scenario->jobs; i++) {
		sim->job[i].ranks = scenario->ranks;
		sim->job[i].dedicated = scenario->dedicated;
		sim->job[i].planned = scenario->planned;
		sim->job[i].tenancy = scenario->tenancy[i % SIM_TENANCIES];
	}
	return sim;
}

/* Each job is spread evenly over the racks. */
static void place_job(struct sim *sim, u32 index, u32 first_rack)
{
	struct sim_job *job = &sim->job[index];
	u32 racks = sim->first_pod - first_rack;

	for (u32 rank = 0; rank < job->ranks; rank++) {
		struct sim_node *node = &sim->node[job->first + rank];

		node->job = index;
		if (racks)
			node->parent =
				first_rack +
				(rank * racks / job->ranks + index) % racks;
	}
	job->labels = must_alloc(job->ranks, sizeof(*job->labels));
	sim_job_labels(sim, job, job->labels);
}

void sim_build(struct sim *sim)
{
	const struct sim_scenario *scenario = &sim->scenario;
	u32 first_rack;

	for (u32 i = 0; i < scenario->jobs; i++) {
		sim->job[i].first = sim->hosts;
		sim->hosts += sim->job[i].ranks;
	}
	first_rack = sim->hosts + scenario->one_armed;
	sim->first_pod =
		first_rack + (scenario->racks > 1 ? scenario->racks : 0);
	sim->root = sim->first_pod + scenario->pods;
	sim->nodes = sim->root + 1;
	sim->node = must_alloc(sim->nodes, sizeof(*sim->node));
	for (u32 node = 0; node < sim->nodes; node++) {
		sim->node[node].parent = sim->root;
		sim->node[node].linked_as = node;
		if (scenario->pods && node >= first_rack &&
		    node < sim->first_pod)
			sim->node[node].parent =
				sim->first_pod + node % scenario->pods;
		sim_link_init(sim, &sim->node[node].up, scenario->gbps);
		sim_link_init(sim, &sim->node[node].down, scenario->gbps);
		if (node >= sim->hosts && scenario->slots &&
		    (!scenario->one_armed || node < first_rack))
			sim_endpoint_new(sim, node);
	}
	for (u32 i = 0; i < scenario->jobs; i++)
		place_job(sim, i, first_rack);
}

void sim_end(struct sim *sim)
{
	sim_event_queue_free(&sim->queue);
	while (sim->spare) {
		struct sim_packet *packet = sim->spare;

		sim->spare = packet->next;
		free(packet);
	}
	for (u32 node = 0; node < sim->nodes; node++)
		if (sim->node[node].endpoint)
			sim_endpoint_free(sim->node[node].endpoint);
	for (u32 job = 0; job < sim->scenario.jobs; job++) {
		free(sim->job[job].due);
		free(sim->job[job].labels);
	}
	free(sim->node);
	free(sim->job);
	free(sim);
}

struct ina_switch_counters sim_switch_counters(const struct sim *sim)
{
	struct ina_switch_counters total = {};

	for (u32 node = sim->hosts; node < sim->nodes; node++) {
		const struct sim_endpoint *endpoint = sim->node[node].endpoint;

		if (endpoint)
			ina_switch_counters_add(&total, &endpoint->sw.count);
	}
	return total;
}

u64 sim_uplink_bytes(const struct sim *sim)
{
	u64 most = 0;

	for (u32 rack = sim->hosts + sim->scenario.one_armed; rack < sim->root;
	     rack++)
		most = ina_max(most,
			       ina_max(sim->node[rack].up.payload_bytes,
				       sim->node[rack].down.payload_bytes));
	return most;
}
