// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/search.h>

/* What an overloaded endpoint carried in @sample, in thousandths of a link. */
static u32 ina_search_load(const struct ina_host *host,
			   const struct ina_sample *sample, u32 i)
{
	return ina_spread_load(&host->hs.params, sample->columns[i],
			       sample->rate, host->search.link_rate);
}

static void ina_search_end(struct ina_host *host)
{
	struct ina_spread_params *params = &host->agreement.params;
	struct ina_search *search = &host->search;
	u64 clock = host->spread_meter.clock;
	u64 gap = search->moved ? 0 : ina_search_gap(host, 1);

	for (u32 i = 0; i < params->list.count; i++) {
		search->left[i] = search->kept[i] ? 0 :
						    params->list.capacity[i];
		params->list.capacity[i] = search->kept[i];
		if (search->before.merged == host->hs.params.columns &&
		    !search->kept[i] && !(search->before.overloaded >> i & 1))
			search->raise_at[i] = clock + INA_RETURN_GAP;
		if (!(search->before.overloaded >> i & 1))
			continue;
		search->raise_at[i] =
			ina_max(search->raise_at[i], clock + INA_TRIAL_GAP_MIN);
		search->was_overloaded = true;
		if (search->moved)
			params->carried[i] = ina_max(
				ina_search_load(host, &search->before, i),
				search->kept[i] + 1);
	}
	search->search_at = clock + gap;
	search->urgent_at = clock + gap / 8;
	search->settled_rate = search->best_rate;
	search->step = 0;
	search->raises = 0;
	ina_search_enter(host, INA_SEARCH_STEADY);
}

/*
 * Keeps the present capacities if they are the best so far. Where rates are
 * close, to merge everything is preferred, and next to merge with no overload.
 */
static void ina_search_compare(struct ina_host *host,
			       const struct ina_sample *sample)
{
	struct ina_search *search = &host->search;
	u64 bar = search->best_rate;

	if (!search->moved && search->before.merged == host->hs.params.columns)
		bar += bar / 50;
	else if (sample->merged && !sample->overloaded)
		bar -= bar / 50;

	if (sample->rate <= bar)
		return;
	memcpy(search->kept, host->agreement.params.list.capacity,
	       sizeof(search->kept));
	search->best_rate = sample->rate;
	search->moved = true;
}

/*
 * Tries what each endpoint carried in @sample. For one that was not overloaded
 * that is only a lower bound.
 */
static void ina_search_lower(struct ina_host *host,
			     const struct ina_sample *sample)
{
	struct ina_endpoint_list *list = &host->agreement.params.list;

	if (!sample->overloaded || host->search.tries++ == INA_SEARCH_TRIES) {
		ina_search_end(host);
		return;
	}
	for (u32 i = 0; i < list->count; i++) {
		u32 load = ina_search_load(host, sample, i);

		if (sample->overloaded >> i & 1)
			list->capacity[i] = ina_search_margin(
				ina_min(load, list->capacity[i]));
		else if (sample->columns[i])
			list->capacity[i] =
				ina_min(2 * load, list->capacity[i]);
	}
	ina_search_enter(host, INA_SEARCH_LOWER);
}

static void ina_search_note_direct(struct ina_host *host,
				   const struct ina_sample *sample)
{
	host->search.direct_rate = sample->rate;
	host->search.direct_at = host->spread_meter.clock;
	host->search.link_rate = sample->rate * 2 * (host->hs.params.size - 1) /
				 host->hs.params.size;
}

static void ina_search_take_direct(struct ina_host *host,
				   const struct ina_sample *sample)
{
	struct ina_endpoint_list *list = &host->agreement.params.list;
	struct ina_search *search = &host->search;
	u32 capacity[INA_ENDPOINTS_MAX];

	memcpy(capacity, search->kept, sizeof(capacity));
	ina_search_note_direct(host, sample);
	/* An endpoint has failed. It is to have its share again when it returns. */
	if (sample->down & ~search->before.down & ~search->before.overloaded) {
		ina_search_end(host);
		return;
	}
	/* Loss that direct routes suffer too is no reason to leave an endpoint. */
	if (search->before.overloaded || !sample->losses ||
	    4 * sample->losses < search->before.losses ||
	    search->before.merged < host->hs.params.columns)
		ina_search_compare(host, sample);
	memcpy(list->capacity, capacity, sizeof(capacity));
	ina_search_lower(host, &search->before);
}

/* Whether the job might be quicker with less merged. */
static bool ina_search_suspects(const struct ina_host *host,
				const struct ina_sample *sample)
{
	u32 columns = host->hs.params.columns;
	u64 direct = host->search.direct_rate;

	if (!(sample->carrying & ~sample->down))
		return sample->overloaded;
	return sample->overloaded ||
	       (!sample->down && sample->losses * columns >
					 INA_SEARCH_LOSSES * sample->merged) ||
	       (sample->merged < columns &&
		sample->rate < direct - direct / 32);
}

/* Whether an overloaded job need not sample the direct routes again. */
static bool ina_search_beats_direct(const struct ina_host *host,
				    const struct ina_sample *sample)
{
	const struct ina_search *search = &host->search;

	return sample->overloaded && sample->merged < host->hs.params.columns &&
	       search->direct_rate &&
	       host->spread_meter.clock <
		       search->direct_at + INA_TRIAL_GAP_MAX &&
	       sample->rate > search->direct_rate + search->direct_rate / 32;
}

static void ina_search_take_steady(struct ina_host *host,
				   const struct ina_sample *sample)
{
	struct ina_search *search = &host->search;
	bool fell = 8 * sample->rate < 7 * search->settled_rate;
	bool may_search = host->spread_meter.clock >=
			  (fell ? search->urgent_at : search->search_at);

	if (search->failed)
		ina_search_back_off(host);
	/*
	 * Retry at once an endpoint that reaches more ranks again: it may have
	 * been dropped because another switch in its tree had failed.
	 */
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (host->spread_meter.regained >> i & 1)
			search->raise_at[i] = 0;
	host->spread_meter.regained = 0;
	if (!sample->merged)
		ina_search_note_direct(host, sample);
	if (!may_search || !ina_search_suspects(host, sample)) {
		search->suspect_for = 0;
		search->suspect_samples = 0;
		if (sample->merged < host->hs.params.columns)
			ina_search_raise(host, sample);
		return;
	}
	search->suspect_for += sample->time;
	search->suspect_samples++;
	/* One outage, however short, can spoil two samples. */
	if ((search->suspect_for < INA_SEARCH_PATIENCE ||
	     search->suspect_samples < (sample->overloaded ? 2 : 3)) &&
	    !ina_search_beats_direct(host, sample))
		return;
	ina_search_begin(host, sample);
	if (ina_search_beats_direct(host, sample)) {
		ina_search_lower(host, sample);
		return;
	}
	memset(host->agreement.params.list.capacity, 0, sizeof(search->kept));
	ina_search_enter(host, INA_SEARCH_DIRECT);
}

u64 ina_search_tick(struct ina_host *host, u64 now)
{
	const struct ina_endpoint_list *list = &host->agreement.params.list;
	struct ina_search *search = &host->search;
	struct ina_sample sample;
	u64 total = 0;

	if (!list->common || host->hs.params.size < 2)
		return INA_NEVER;
	ina_meter_advance(host, now);
	if (ina_meter_sample(host, &sample)) {
		if (search->phase == INA_SEARCH_STEADY) {
			ina_search_take_steady(host, &sample);
		} else if (search->phase == INA_SEARCH_DIRECT) {
			ina_search_take_direct(host, &sample);
		} else if (search->phase == INA_SEARCH_LOWER) {
			ina_search_compare(host, &sample);
			ina_search_lower(host, &sample);
		} else {
			ina_search_take_raised(host, &sample);
		}
	}
	for (u32 i = 0; i < list->count; i++)
		total += list->capacity[i];
	return now + ina_meter_probe(host,
				     search->phase == INA_SEARCH_STEADY &&
					     total >= host->hs.params.size *
							      INA_CAPACITY_LINK,
				     now);
}
