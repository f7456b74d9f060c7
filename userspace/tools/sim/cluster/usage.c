// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "usage.h"

double sim_held_time(const struct sim *sim, const struct sim_job *job)
{
	return job->held_time +
	       (double)job->held * (sim->now - job->held_since);
}

void sim_count_slots(struct sim_endpoint *endpoint, u32 index)
{
	struct sim *sim = endpoint->sim;
	struct sim_job *job = &sim->job[index];
	u32 held = endpoint->tenants.of[index].held;

	if (held == endpoint->table[index].held)
		return;
	job->held_time = sim_held_time(sim, job);
	job->held_since = sim->now;
	job->held += held - endpoint->table[index].held;
	job->most_held = ina_max(job->most_held, held);
	endpoint->table[index].held = held;
}
