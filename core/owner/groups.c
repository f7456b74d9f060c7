// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/groups.h>

/* Sets whether the job's first messages bypass the switches, which rank 0 decides. */
static void ina_groups_begin_direct(struct ina_host *host, bool direct)
{
	host->hs.params.blocks.direct = direct;
	host->memory->flow.params.blocks.direct = direct;
	host->memory->flow.shares.wanted_blocks.direct = direct;
}

void ina_groups_freeze(struct ina_host *host)
{
	struct ina_flow *flow = &host->memory->flow;

	host->told = true;
	if (flow->shares.wants)
		memcpy(flow->params.reducer, flow->shares.wanted,
		       INA_COLUMNS_MAX);
	flow->shares.wants = false;
	if (!flow->rank)
		ina_groups_begin_direct(host,
					ina_route_mostly_direct(flow, false));
}

void ina_groups_greet(const struct ina_host *host,
		      struct ina_greeting *greeting)
{
	ina_spread_fill_ping(host, &greeting->endpoints);
	greeting->direct = host->memory->flow.params.blocks.direct;
	greeting->labels = host->labels[host->memory->flow.rank];
	memcpy(greeting->reducer, host->memory->flow.params.reducer,
	       INA_COLUMNS_MAX);
}

bool ina_groups_take_greeting(struct ina_host *host,
			      const struct ina_packet *packet, u32 len)
{
	struct ina_flow *flow = &host->memory->flow;
	u8 rank = packet->hdr.rank;

	if (!len || host->has_layout || !ina_ranks_has(&flow->others, rank))
		return true;
	if (len < sizeof(packet->greeting) ||
	    !ina_spread_list_valid(&packet->greeting.endpoints) ||
	    !ina_reducers_valid(packet->greeting.reducer, flow->params.size))
		return false;
	host->labels[rank] = packet->greeting.labels;
	ina_spread_take_ping(host, rank, &packet->greeting.endpoints);
	if (rank)
		return true;
	memcpy(flow->params.reducer, packet->greeting.reducer, INA_COLUMNS_MAX);
	ina_groups_begin_direct(host, packet->greeting.direct);
	return true;
}

/* Whether the ranks that name any group all name the same. */
static bool ina_groups_are_one(const struct ina_labels *labels, u32 ranks)
{
	const struct ina_labels *first = NULL;

	for (u32 rank = 0; rank < ranks; rank++) {
		if (!labels[rank].of[0])
			continue;
		first = first ?: &labels[rank];
		if (memcmp(first, &labels[rank], sizeof(*first)))
			return false;
	}
	return true;
}

void ina_groups_agree(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	u32 ranks = ina_host_senders(host);
	struct ina_labels own = host->labels[flow->rank];

	if (host->has_layout || !ina_ranks_empty(&flow->control.pending))
		return;
	/*
	 * A single group adds in the same order as none, so ignore which hosts
	 * name it.
	 */
	if (ina_groups_are_one(host->labels, ranks))
		memset(host->labels, 0, sizeof(host->labels));
	ina_layout_make(&host->layout, host->labels, ranks);
	host->labels[flow->rank] = own;
	host->has_layout = true;
	/*
	 * A dedicated reducer may already hold all contributions to some
	 * fragments.
	 */
	for (u32 i = 0; flow->stage.used && i < ina_flow_entries(flow); i++)
		if (ina_entry(flow, i)->staged)
			ina_stage_finish(host, ina_entry(flow, i)->seq, now);
}

void ina_groups_tick(struct ina_host *host)
{
	struct ina_flow *flow = &host->memory->flow;
	u32 up = 0;

	for (u32 way = 1; way <= ina_flow_endpoints(flow); way++)
		if (!ina_ranks_empty(&ina_endpoint(flow, way)->reach))
			up |= 1U << way;
	host->layout_owed |= up & ~host->layout_told;
	host->layout_told = up;
}

void ina_groups_take_request(struct ina_host *host, const struct ina_addr *from)
{
	for (u32 i = 0; i < ina_flow_endpoints(&host->memory->flow); i++)
		if (!memcmp(ina_wrap(host->endpoint, i), from, sizeof(*from)))
			host->layout_owed |= 2U << i;
}
