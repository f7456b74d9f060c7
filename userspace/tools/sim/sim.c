// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Builds a scenario's world, runs it and reports on it. */

#include <core/owner/explain.h>
#include <stdlib.h>

#include "world.h"

struct sim_scenario sim_default(u64 seed)
{
	struct sim_scenario scenario = {
		.seed = seed,
		.jobs = 1,
		.ranks = 8,
		.racks = 1,
		.slots = 2048,
		.gbps = 10,
		.delay = 5 * INA_US,
		.queue = 512,
		.mtu = 1500,
		.fast_share = 1,
		.wake_delay = 10 * INA_US,
		.tune = INA_TUNABLES_DEFAULT,
		.window = INA_WINDOW_MAX,
		.messages = 8,
		.in_flight = 4,
		.least_bytes = 64 << 10,
		.most_bytes = 64 << 10,
	};

	for (u32 i = 0; i < SIM_TENANCIES; i++)
		scenario.tenancy[i].priority_max = 255;
	return scenario;
}

struct sim *sim_begin(const struct sim_scenario *scenario)
{
	struct sim *sim = sim_alloc(1, sizeof(*sim));

	sim->scenario = *scenario;
	if (!study_policies[scenario->policy].merges)
		sim->scenario.slots = 0;
	sim->scenario.results = scenario->results ?: SIM_RESULTS;
	sim->random = sim_mix(scenario->seed);
	sim->now = SIM_EPOCH;
	sim->agenda.wheel =
		sim_resize(NULL, SIM_WHEEL, sizeof(*sim->agenda.wheel));
	sim->job = sim_alloc(scenario->jobs, sizeof(*sim->job));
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
	job->labels = sim_alloc(job->ranks, sizeof(*job->labels));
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
	sim->node = sim_alloc(sim->nodes, sizeof(*sim->node));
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

struct sim *sim_new(const struct sim_scenario *scenario)
{
	struct sim *sim = sim_begin(scenario);

	sim_build(sim);
	for (u32 node = 0; node < sim->hosts; node++)
		sim_host_new(sim, node);
	return sim;
}

void sim_free(struct sim *sim)
{
	sim_agenda_free(&sim->agenda);
	while (sim->spare) {
		struct sim_packet *packet = sim->spare;

		sim->spare = packet->next;
		free(packet);
	}
	for (u32 node = 0; node < sim->nodes; node++) {
		if (sim->node[node].host)
			sim_host_free(sim, sim->node[node].host);
		if (sim->node[node].endpoint)
			sim_endpoint_free(sim->node[node].endpoint);
		if (sim->node[node].rank)
			sim_rank_free(sim->node[node].rank);
	}
	for (u32 job = 0; job < sim->scenario.jobs; job++) {
		free(sim->job[job].due);
		free(sim->job[job].labels);
	}
	free(sim->node);
	free(sim->job);
	free(sim);
}

bool sim_run(struct sim *sim, u64 span)
{
	u64 until = sim->now + span;

	while (sim->running && sim_step(sim, until))
		;
	if (sim->running)
		sim->now = until;
	return !sim->running;
}

static void print_addr(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	snprintf(text, INA_ADDR_TEXT, "node %u", addr->ip[3] >> 8);
}

void sim_outcome(struct sim *sim, u32 host, struct sim_outcome *outcome)
{
	struct sim_host *state = sim->node[host].host;

	*outcome = (struct sim_outcome){
		.received = state->received,
		.wrong = state->wrong,
		.opened_at = state->opened_at,
		.received_at = state->received_at,
		.payload_sent = sim->node[host].up.payload_bytes,
		.payload_received = sim->node[host].down.payload_bytes,
		.most_slots = sim->job[sim->node[host].job].most_held,
		.finished = state->closed && state->dead,
	};
	ina_host_info(&state->host, &outcome->info);
	if (outcome->info.state != INA_STATE_FAILED)
		return;
	outcome->fault = *ina_host_fault(&state->host);
	ina_host_explain(&state->host, print_addr, outcome->error);
}

struct ina_switch_counters sim_switch_counters(const struct sim *sim)
{
	struct ina_switch_counters total = {};

	for (u32 node = sim->hosts; node < sim->nodes; node++) {
		const struct sim_endpoint *endpoint = sim->node[node].endpoint;

		if (!endpoint)
			continue;
#define ADD(name, text) total.name += endpoint->sw.count.name;
		INA_SWITCH_COUNTERS(ADD)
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
