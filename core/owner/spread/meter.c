// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/meter.h>

void ina_meter_advance(struct ina_host *host, u64 now)
{
	struct ina_spread_meter *meter = &host->spread_meter;
	const struct ina_flow *flow = &host->memory->flow;
	u64 busy = flow->busy + (now - flow->busy_since);

	if (busy > meter->busy &&
	    now - flow->progress_at <
		    ina_max(INA_STALL_TIME, 4 * (u64)flow->rtt.smooth))
		meter->clock += busy - meter->busy;
	meter->busy = busy;
	meter->in_flight = ina_max(meter->in_flight, flow->next - flow->una);
}

u64 ina_meter_probe(struct ina_host *host, bool calm, u64 now)
{
	struct ina_spread_meter *meter = &host->spread_meter;
	struct ina_agreement *agreement = &host->agreement;
	const struct ina_endpoint_list *list = &agreement->params.list;
	struct ina_flow *flow = &host->memory->flow;
	bool lossy = flow->windows.loss_share > INA_LOSS_HEAVY;
	u64 gap = ina_max(ina_min(meter->fragment_time * INA_ROUND_FRAGMENTS,
				  INA_SAMPLE_TIME),
			  INA_ROUND_GAP) *
		  (calm && !meter->alert && !lossy ? INA_ROUND_IDLE_FACTOR : 1);

	if (!meter->probe_at)
		meter->probe_at = meter->clock + gap;
	if (meter->clock < meter->probe_at)
		return ina_max(meter->probe_at - meter->clock, INA_MS);
	for (u32 i = 0; i < list->count; i++)
		if (ina_ranks_empty(&ina_endpoint(flow, i + 1)->reach))
			meter->down |= 1U << i;
		else
			agreement->owed_probes |= 1U << i;
	meter->peer = meter->peer % (host->hs.params.size - 1) + 1;
	ina_ranks_add(&agreement->owed_echo, meter->peer);
	agreement->stamp = now;
	meter->count.rounds++;
	meter->probe_at = meter->clock + gap;
	return gap;
}

void ina_meter_take_echo(struct ina_host *host, const struct ina_hdr *hdr,
			 u64 now)
{
	struct ina_spread_meter *meter = &host->spread_meter;
	u64 rtt = now - ina_min(hdr->tag, now);

	if (host->hs.rank) {
		host->agreement.stamp = hdr->tag;
		ina_ranks_add(&host->agreement.owed_echo, 0);
		return;
	}
	meter->echo_rtt = rtt > meter->echo_rtt ? rtt :
						  (meter->echo_rtt + rtt) / 2;
}

void ina_meter_take_probe(struct ina_host *host, const struct ina_hdr *hdr,
			  u64 now)
{
	struct ina_spread_meter *meter = &host->spread_meter;
	const struct ina_flow *flow = &host->memory->flow;
	u64 burst = meter->fragment_time *
		    ina_max(flow->params.blocks.fragments, 2);
	u64 spread = ina_min(meter->echo_rtt / 2, flow->rtt.smooth / 8);
	bool slow = now - ina_min(hdr->tag, now) >
		    meter->echo_rtt + ina_max(burst, spread);
	u32 *run = ina_wrap(meter->count.run, hdr->reducer - 1);
	u32 *members = ina_wrap(meter->members, hdr->reducer - 1);

	if (*members && ina_ranks_count(&hdr->ranks) > *members)
		meter->regained |= 1U << (members - meter->members);
	*members = ina_ranks_count(&hdr->ranks);
	meter->alert |= slow;
	*ina_wrap(meter->count.answered, hdr->reducer - 1) += 1;
	*ina_wrap(meter->count.slow, hdr->reducer - 1) += slow;
	*run = slow * (*run + 1);
}

/* Notes in @sample what the probes say of endpoint @i. */
static void ina_meter_classify(const struct ina_probe_counts *count, u32 i,
			       struct ina_sample *sample)
{
	u32 answered = count->answered[i];

	if (count->run[i] < INA_SLOW_RUN && 3 * answered <= count->rounds)
		sample->down |= 1U << i;
	else if (sample->columns[i] && (2 * count->slow[i] > answered ||
					count->run[i] >= INA_SLOW_RUN))
		sample->overloaded |= 1U << i;
}

static void ina_meter_begin(struct ina_host *host)
{
	struct ina_spread_meter *meter = &host->spread_meter;
	struct ina_flow *flow = &host->memory->flow;

	meter->running = true;
	meter->began_at = meter->clock;
	meter->fragments = flow->count.fragments;
	meter->lost = flow->count.lost;
	meter->down = 0;
	meter->in_flight =
		ina_max(meter->in_flight / 2, flow->next - flow->una);
	memset(&meter->count, 0, sizeof(meter->count));
	for (u32 way = 1; way <= INA_ENDPOINTS_MAX; way++)
		ina_endpoint(flow, way)->carrying = false;
}

/*
 * Whether the running sample is long enough. After a raise it lasts twice as
 * long, since a slight overload builds a queue slowly, but ends as soon as one
 * shows.
 */
static bool ina_meter_complete(const struct ina_host *host, u64 fragments,
			       u64 time)
{
	const struct ina_spread_meter *meter = &host->spread_meter;
	const struct ina_flow *flow = &host->memory->flow;
	bool raised = host->search.phase == INA_SEARCH_RAISE;

	if (time < INA_MS || !fragments)
		return false;
	for (u32 i = 0; raised && i < INA_ENDPOINTS_MAX; i++)
		if (meter->count.run[i] >= INA_SLOW_RUN &&
		    !host->search.before.overloaded)
			return true;
	return time >= (1 + raised) * INA_SAMPLE_TIME &&
	       meter->count.rounds >= INA_SAMPLE_ROUNDS &&
	       (fragments >= ina_max(INA_SAMPLE_FRAGMENTS, meter->in_flight) ||
		flow->count.lost - meter->lost >= INA_SAMPLE_FRAGMENTS / 4);
}

bool ina_meter_sample(struct ina_host *host, struct ina_sample *sample)
{
	const struct ina_endpoint_list *list = &host->agreement.params.list;
	struct ina_spread_meter *meter = &host->spread_meter;
	struct ina_flow *flow = &host->memory->flow;
	u64 fragments = flow->count.fragments - meter->fragments;
	u64 time = meter->clock - meter->began_at;

	ina_read_once(fragments);
	if (!meter->running) {
		if (!ina_before(flow->una, meter->from))
			ina_meter_begin(host);
		return false;
	}
	if (!ina_meter_complete(host, fragments, time))
		return false;
	*sample = (struct ina_sample){
		.rate = fragments * (INA_RATE_TIME / INA_US) / (time / INA_US) +
			1,
		.time = time,
		.losses = (flow->count.lost - meter->lost) * 1024 / fragments,
		.down = meter->down,
	};
	sample->merged = ina_spread_count(&host->hs.params, list->capacity,
					  list->count, sample->columns);
	for (u32 i = 0; i < list->count; i++) {
		sample->carrying |= ina_endpoint(flow, i + 1)->carrying << i;
		ina_meter_classify(&meter->count, i, sample);
	}
	sample->down &= list->common;
	meter->alert = sample->overloaded;
	meter->fragment_time = time / fragments;
	ina_meter_begin(host);
	return true;
}
