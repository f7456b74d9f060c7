// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "random.h"

u64 sim_mix(u64 x)
{
	return ina_hash_step(
		ina_hash_step(ina_hash_step(x, 0x2545f4914f6cdd1d), x), 1);
}

u64 sim_random(struct sim *sim, u64 below)
{
	sim->random += 0x9e3779b97f4a7c15;
	return below ? sim_mix(sim->random) % below : 0;
}

bool sim_chance(struct sim *sim, double chance)
{
	return chance > 0 && sim_random(sim, 1 << 30) < chance * (1 << 30);
}
