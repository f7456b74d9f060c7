// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/raise.h>

#define INA_RAISE_LEAST (INA_CAPACITY_LINK / 16)
/* After an overload, this many raises take the smallest step. */
#define INA_RAISES_SMALL 3
/* Each failed raise delays the next by one more gap, up to this many. */
#define INA_RAISE_GAPS_MAX 3

void ina_search_raise(struct ina_host *host, const struct ina_sample *sample)
{
	struct ina_endpoint_list *list = &host->agreement.params.list;
	struct ina_search *search = &host->search;
	u32 due = 0;

	ina_search_begin(host, sample);
	for (u32 i = 0; i < list->count; i++)
		if (host->spread_meter.clock >= search->raise_at[i] &&
		    (sample->carrying >> i & 1 || !sample->columns[i]))
			due |= 1U << i;
	due &= list->common & ~sample->down;
	/*
	 * Skip an overloaded endpoint, unless a search has lately chosen to keep
	 * it so: something else may then be the limit.
	 */
	if (host->spread_meter.clock + INA_TRIAL_GAP_MIN >= search->search_at)
		due &= ~sample->overloaded;
	if (!due)
		return;
	search->step = search->step ?: 1;
	for (u32 i = 0; i < list->count; i++) {
		u64 more = ina_max(list->capacity[i] / 8, INA_RAISE_LEAST);

		if (!(due >> i & 1))
			continue;
		more *= search->step;
		/*
		 * An endpoint may have been dropped on one bad sample: retry its
		 * last capacity.
		 */
		if (!list->capacity[i])
			more = ina_max(more, search->left[i]);
		list->capacity[i] =
			ina_min(list->capacity[i] + more, INA_CAPACITY_IN_PATH);
		search->left[i] /= 2;
	}
	if (ina_spread_count(&host->hs.params, list->capacity, list->count,
			     NULL) > sample->merged) {
		ina_search_enter(host, INA_SEARCH_RAISE);
		return;
	}
	memcpy(list->capacity, search->kept, sizeof(search->kept));
	search->step += search->step / 4 + 1;
}

void ina_search_take_raised(struct ina_host *host,
			    const struct ina_sample *sample)
{
	struct ina_spread_params *params = &host->agreement.params;
	struct ina_search *search = &host->search;
	u64 before = search->before.rate;
	bool slower = sample->rate < before - before / 16;
	u32 failed = sample->overloaded ?: slower * params->list.common;

	if (search->before.overloaded && sample->rate > before + before / 8)
		failed = 0;

	for (u32 i = 0; i < params->list.count; i++) {
		u32 *capacity = &params->list.capacity[i],
		    kept = search->kept[i];

		if (failed >> i & 1)
			*capacity = kept;
		/* The step before may have been too much, and slow to show it. */
		if ((failed & sample->overloaded) >> i & 1 && search->raises)
			*capacity = kept - kept / 8;
		if (params->carried[i])
			params->carried[i] =
				ina_max(params->carried[i], *capacity);
	}
	search->failed = failed;
	search->overloaded = sample->overloaded;
	search->was_overloaded |= !!sample->overloaded;
	search->raises = failed ? 0 : search->raises + 1;
	if (search->raises > INA_RAISES_SMALL)
		search->failures = 0;
	if (!failed)
		search->step = search->was_overloaded &&
					       search->raises <
						       INA_RAISES_SMALL ?
				       1 :
				       ina_min(2 * search->step, 4);
	search->phase = INA_SEARCH_STEADY;
	if (!failed && sample->merged < host->hs.params.columns)
		ina_search_raise(host, sample);
	if (search->phase == INA_SEARCH_STEADY)
		ina_search_enter(host, INA_SEARCH_STEADY);
}

void ina_search_back_off(struct ina_host *host)
{
	struct ina_search *search = &host->search;
	u64 gap = ina_search_gap(host, ina_min(search->step, 4));
	u32 columns = host->hs.params.columns;

	search->failures = ina_min(search->failures + 1, INA_RAISE_GAPS_MAX);
	gap = ina_max(gap, search->failures * INA_TRIAL_GAP_MIN);
	/*
	 * Retry sooner if a third or more is merged, and later if under an
	 * eighth is.
	 */
	if (3 * search->before.merged >= columns)
		gap = ina_min(gap, INA_RAISE_GAPS_MAX * INA_TRIAL_GAP_MIN);
	else if (8 * search->before.merged < columns &&
		 (search->overloaded || search->failures > 1))
		gap = ina_max(gap, INA_TRIAL_GAP_MAX / 2);
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (search->failed >> i & 1)
			search->raise_at[i] = host->spread_meter.clock + gap;
	search->failed = 0;
	search->step = 1;
}
