// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/owner.h>

void ina_host_prepare(struct ina_host *host, const struct ina_job *job, u32 id,
		      u32 rank, const struct ina_host_entropy *entropy)
{
	struct ina_handshake *hs = &host->hs;

	hs->job = *job;
	hs->id = id;
	hs->rank = rank;
	hs->nonce = entropy->nonce;
	hs->token = entropy->token;
	hs->first_seq = entropy->first_seq;
	hs->payload = job->mtu ?
			      ina_payload_for_mtu(job->mtu,
						  ina_addr_is_v4(&job->root)) :
			      INA_PAYLOAD_MAX;
}

bool ina_host_limit_mtu(struct ina_host *host, u32 mtu)
{
	struct ina_handshake *hs = &host->hs;
	u32 payload = ina_payload_for_mtu(mtu, ina_addr_is_v4(&hs->job.root));

	hs->payload = ina_min(hs->payload, ina_max(payload, INA_PAYLOAD_MIN));
	return payload;
}

void ina_host_connect(struct ina_host *host, const struct ina_tunables *tune,
		      u64 now)
{
	host->tune = *tune;
	ina_handshake_start(&host->hs, tune->timeout_ms, now);
	host->tick_due = true;
}

void ina_host_start(struct ina_host *host, struct ina_memory *memory,
		    u32 ring_bytes, u64 now)
{
	ina_flow_init(&memory->flow, &host->hs.params, &host->tune,
		      host->hs.rank, ring_bytes, now);
	memory->flow.count = host->early;
	host->memory = memory;
	host->ring_bytes = ring_bytes;
	ina_spread_relist(host);
	host->tick_due = true;
}

void ina_host_start_batched(struct ina_host *host, struct ina_memory *memory,
			    u32 ring_bytes, bool fast_path, u64 now)
{
	host->batches = true;
	ina_host_start(host, memory, ring_bytes, now);
	if (fast_path)
		ina_fast_start(&memory->flow);
}

static void ina_host_set_endpoints(struct ina_host *host,
				   const struct ina_addr *endpoint,
				   u32 endpoints,
				   const u8 route[INA_COLUMNS_MAX])
{
	u32 before = host->memory->flow.endpoints, kept = 0;

	for (u32 i = 0; i < endpoints; i++) {
		if (i < before && !memcmp(&host->endpoint[i], &endpoint[i],
					  sizeof(*endpoint)))
			kept |= 1U << i;
		host->endpoint[i] = endpoint[i];
	}
	ina_route_set(&host->memory->flow, endpoints, kept, route);
	host->layout_told &= kept << 1;
	host->layout_owed = 0;
	host->tick_due = true;
}

void ina_host_route(struct ina_host *host, const struct ina_addr *endpoint,
		    u32 endpoints, const u8 route[INA_COLUMNS_MAX],
		    bool by_reducer)
{
	ina_host_set_endpoints(host, endpoint, endpoints, route);
	host->memory->flow.by_reducer = by_reducer;
	if (host->agreement.fixed)
		return;
	host->agreement.fixed = true;
	ina_spread_relist(host);
}

void ina_host_spread(struct ina_host *host, const struct ina_addr *endpoint,
		     const u32 *capacity, u32 endpoints)
{
	struct ina_agreement *agreement = &host->agreement;
	struct ina_flow *flow = &host->memory->flow;

	if (!agreement->fixed && endpoints == flow->endpoints &&
	    !memcmp(endpoint, host->endpoint, endpoints * sizeof(*endpoint)) &&
	    !memcmp(capacity, agreement->stated, endpoints * sizeof(*capacity)))
		return;
	ina_host_set_endpoints(host, endpoint, endpoints, flow->route);
	flow->by_reducer = false;
	agreement->fixed = false;
	for (u32 i = 0; i < endpoints; i++)
		agreement->stated[i] =
			ina_min(capacity[i], INA_CAPACITY_IN_PATH);
	ina_spread_relist(host);
}

void ina_host_label(struct ina_host *host, const struct ina_labels *labels)
{
	if (!host->told)
		host->labels[(u8)host->hs.rank] = *labels;
}

void ina_host_group(struct ina_host *host, const struct ina_layout *layout)
{
	struct ina_flow *flow = &host->memory->flow;
	bool own = layout && ina_layout_valid(layout, ina_host_senders(host));

	if (own == flow->own_groups &&
	    (!own || !memcmp(layout, &host->own_layout, sizeof(*layout))))
		return;
	ina_stage_clear(flow);
	flow->own_groups = own;
	if (own)
		host->own_layout = *layout;
}

void ina_host_share(struct ina_host *host, const u8 reducer[INA_COLUMNS_MAX])
{
	if (!ina_reducers_valid(reducer, host->hs.job.size))
		return;
	ina_shares_want(&host->memory->flow, reducer);
	host->tick_due = true;
}

void ina_host_set_routes(struct ina_host *host,
			 const struct ina_host_routes *routes)
{
	if (routes->capacity)
		ina_host_spread(host, routes->endpoint, routes->capacity,
				routes->endpoints);
	else
		ina_host_route(host, routes->endpoint, routes->endpoints,
			       routes->route, routes->by_reducer);
	ina_route_set_back(&host->memory->flow, routes->back);
	ina_host_group(host, routes->groups);
}

void ina_host_tune(struct ina_host *host, const struct ina_tunables *tune)
{
	host->tune = *tune;
	host->tick_due = true;
	if (!host->memory)
		return;
	host->memory->flow.tune = *tune;
	ina_windows_clamp(&host->memory->flow.windows, tune);
}

void ina_host_set_timeout(struct ina_host *host, u32 ms)
{
	struct ina_tunables tune = host->tune;

	tune.timeout_ms = ms;
	ina_host_tune(host, &tune);
}

void ina_host_fit(struct ina_host *host, u32 fragments)
{
	struct ina_flow *flow = &host->memory->flow;

	flow->windows.fits = ina_max(fragments, flow->tune.window_min);
	ina_windows_clamp(&flow->windows, &flow->tune);
}

void ina_host_abort(struct ina_host *host, u64 now)
{
	host->tick_due = true;
	if (host->memory) {
		ina_flow_abort(&host->memory->flow, now);
	} else if (!host->hs.fault.cause) {
		host->hs.fault.cause = INA_CAUSE_ABORTED;
		ina_ranks_add(&host->hs.fault.ranks, host->hs.rank);
	}
}

void ina_host_relay(struct ina_host *host, const struct ina_fault *why, u64 now)
{
	struct ina_fault *fault = &host->memory->flow.control.fault;
	bool first = ina_host_state(host) <= INA_STATE_OPEN &&
		     (!fault->cause || fault->cause == INA_CAUSE_CLOSED);

	ina_host_abort(host, now);
	if (!first)
		return;
	*fault = *why;
	fault->relayed = why->cause;
	fault->cause = INA_CAUSE_ABORTED;
}

void ina_host_forget(struct ina_host *host, const struct ina_ranks *ranks)
{
	if (!host->memory || ina_host_state(host) <= INA_STATE_OPEN)
		return;
	ina_ranks_drop(&host->memory->flow.control.pending, ranks);
	host->tick_due = true;
}

void ina_host_close(struct ina_host *host, u64 now)
{
	if (host->memory)
		ina_flow_close(&host->memory->flow, now);
	ina_host_abort(host, now);
}

void ina_host_info(struct ina_host *host, struct ina_info *info)
{
	const struct ina_flow *flow;

	memset(info, 0, sizeof(*info));
	info->state = ina_host_state(host);
	info->job = host->hs.id;
	info->rank = host->hs.rank;
	info->size = host->hs.job.size;
	info->counters = *ina_host_counters(host);
	if (host->memory) {
		flow = &host->memory->flow;
		ina_flow_info(flow, info);
		memcpy(info->endpoint, host->endpoint,
		       info->endpoints * sizeof(*host->endpoint));
	}
}
