// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/trial.h>

u32 ina_search_margin(u32 load)
{
	return load - load / 16;
}

void ina_search_begin(struct ina_host *host, const struct ina_sample *sample)
{
	struct ina_search *search = &host->search;

	memcpy(search->kept, host->agreement.params.list.capacity,
	       sizeof(search->kept));
	search->before = *sample;
	search->best_rate = sample->rate;
	search->moved = false;
	search->tries = 0;
	search->began_at = host->spread_meter.clock;
	search->fragments = host->memory->flow.count.fragments;
}

u64 ina_search_gap(const struct ina_host *host, u32 smaller)
{
	const struct ina_search *search = &host->search;
	u64 fragments = host->memory->flow.count.fragments - search->fragments;
	u64 time = host->spread_meter.clock - search->began_at;
	u64 ideal = fragments * (INA_RATE_TIME / INA_US) /
		    ina_divisor(search->best_rate) * INA_US;

	return ina_min(ina_max((time - ina_min(ideal, time)) *
				       INA_TRIAL_GAP_PER_COST /
				       ina_divisor(smaller),
			       INA_TRIAL_GAP_MIN),
		       INA_TRIAL_GAP_MAX);
}

void ina_search_enter(struct ina_host *host, u32 phase)
{
	host->search.phase = phase;
	host->search.suspect_for = 0;
	host->search.suspect_samples = 0;
	ina_spread_announce(host);
}
