// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <stdlib.h>

#include <core/owner/explain.h>
#include <tools/sim/cluster/build.h>
#include <tools/sim/net/events.h>
#include <tools/sim/verify/host.h>

#include "sim.h"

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
	for (u32 node = 0; node < sim->hosts; node++)
		if (sim->node[node].host)
			sim_host_free(sim, sim->node[node].host);
	sim_end(sim);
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
