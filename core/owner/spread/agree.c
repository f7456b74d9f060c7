// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/agree.h>

static u32 ina_spread_id(const struct ina_addr *addr)
{
	u64 id = ina_digest_term(*(const u16 *)&addr->port, 0);

	for (u32 i = 0; i < 4; i++)
		id = ina_digest_term(id ^ ((const u32 *)addr->ip)[i], i + 1);
	return id >> 32;
}

/* The endpoints that this host's config gives. */
static void ina_spread_own_list(const struct ina_host *host,
				struct ina_endpoint_list *list)
{
	u32 count = ina_flow_endpoints(&host->memory->flow);

	memset(list, 0, sizeof(*list));
	if (host->agreement.fixed)
		return;
	list->spreads = true;
	list->count = count;
	list->common = (1U << count) - 1;
	for (u32 i = 0; i < count; i++) {
		list->id[i] = ina_spread_id(&host->endpoint[i]);
		list->capacity[i] = host->agreement.stated[i];
	}
}

bool ina_spread_list_valid(const struct ina_endpoint_list *list)
{
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (list->capacity[i] > INA_CAPACITY_IN_PATH)
			return false;
	return list->count <= INA_ENDPOINTS_MAX;
}

/*
 * Sets @way[i] to the number in @other, from 1, of endpoint i of @first, or to 0
 * if @other lacks it. Returns a mask of those that it lacks. Lists that share no
 * address are taken for those of two racks in a tree, and are matched by
 * position.
 */
static u32 ina_spread_match(const struct ina_endpoint_list *first,
			    const struct ina_endpoint_list *other,
			    u8 way[INA_ENDPOINTS_MAX])
{
	bool shared = false;
	u32 lacks = 0;

	memset(way, 0, INA_ENDPOINTS_MAX);
	for (u32 i = 0; i < first->count; i++) {
		for (u32 j = 0; j < other->count; j++)
			if (first->id[i] == other->id[j])
				way[i] = j + 1;
		shared |= !!way[i];
	}
	for (u32 i = 0; i < first->count; i++) {
		if (!shared && i < other->count)
			way[i] = i + 1;
		lacks |= (u32)!way[i] << i;
	}
	return lacks;
}

const struct ina_endpoint_list *ina_spread_ways(const struct ina_host *host,
						struct ina_endpoint_list *own,
						u8 way[INA_ENDPOINTS_MAX])
{
	const struct ina_endpoint_list *list = &host->agreement.params.list;

	ina_spread_own_list(host, own);
	if (!list->spreads)
		list = own;
	ina_spread_match(list, own, way);
	return list;
}

/*
 * Computes this rank's routes from rank 0's list, or from its own if rank 0 has
 * fixed routes.
 */
static void ina_spread_apply(struct ina_host *host, bool at_once)
{
	struct ina_flow *flow = &host->memory->flow;
	const struct ina_endpoint_list *list;
	struct ina_endpoint_list own;
	u8 way[INA_ENDPOINTS_MAX], *route;
	u32 listed = 0;

	if (host->agreement.fixed)
		return;
	list = ina_spread_ways(host, &own, way);
	route = ina_route_change(flow, at_once, host->agreement.from);
	ina_spread(host->hs.params.size, host->hs.params.columns,
		   list->capacity, list->count, route);
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		route[i] = route[i] ? *ina_wrap(way, route[i] - 1) : 0;
	for (u32 i = 0; i < list->count; i++)
		listed |= (list->common >> i & 1U) << way[i];
	ina_route_keep_listed(flow, listed);
}

static void ina_spread_await(struct ina_agreement *agreement,
			     const struct ina_ranks *ranks)
{
	ina_ranks_join(&agreement->unconfirmed, ranks);
	agreement->tell_at = 0;
	agreement->tries = 0;
}

void ina_spread_announce(struct ina_host *host)
{
	struct ina_agreement *agreement = &host->agreement;
	struct ina_spread_meter *meter = &host->spread_meter;
	struct ina_flow *flow = &host->memory->flow;
	u32 in_flight = ina_max(meter->in_flight, flow->next - flow->una);
	bool unused = !flow->count.fragments && flow->next == flow->una;

	agreement->from =
		flow->next + !unused * ina_min(in_flight + INA_SPREAD_LEAD,
					       flow->params.window);
	ina_spread_apply(host, unused);
	/* Begin the next sample once the queues of the old routes have drained. */
	meter->from = agreement->from + in_flight / 2;
	meter->running = false;
	if (!host->told)
		return;
	agreement->serial++;
	ina_spread_await(agreement, &flow->others);
}

/* Rank 0 starts from its config again, with the endpoints that all ranks list. */
static void ina_spread_restart(struct ina_host *host)
{
	struct ina_agreement *agreement = &host->agreement;
	struct ina_endpoint_list *list = &agreement->params.list;

	memset(&agreement->params, 0, sizeof(agreement->params));
	ina_spread_own_list(host, list);
	for (u32 rank = 1; rank < host->hs.params.size; rank++)
		list->common &= ~agreement->lacks[rank];
	for (u32 i = 0; i < list->count; i++)
		list->capacity[i] *= list->common >> i & 1;
	memset(&host->search, 0, sizeof(host->search));
	for (u32 i = 0; i < list->count; i++)
		host->search.raise_at[i] =
			host->spread_meter.clock + INA_TRIAL_GAP_MIN;
	ina_spread_announce(host);
}

void ina_spread_relist(struct ina_host *host)
{
	const struct ina_ranks first = { { 1 } };

	if (!host->hs.rank) {
		ina_spread_restart(host);
		return;
	}
	ina_spread_apply(host, true);
	if (host->told)
		ina_spread_await(&host->agreement, &first);
}

/*
 * Records @rank's endpoints at rank 0. A rank with none does not restrict the
 * job's list: it holds no lease, so no switch waits for it.
 */
static void ina_spread_take_list(struct ina_host *host, u8 rank,
				 const struct ina_endpoint_list *its)
{
	struct ina_agreement *agreement = &host->agreement;
	const struct ina_endpoint_list *list = &agreement->params.list;
	u8 way[INA_ENDPOINTS_MAX];
	u32 lacks = its->count ? ina_spread_match(list, its, way) : 0;
	bool differs = list->spreads && its->spreads &&
		       (lacks || its->count != list->count);

	if (lacks == agreement->lacks[rank] &&
	    differs == ina_ranks_has(&agreement->differing, rank))
		return;
	agreement->lacks[rank] = lacks;
	if (differs)
		ina_ranks_add(&agreement->differing, rank);
	else
		ina_ranks_remove(&agreement->differing, rank);
	ina_spread_restart(host);
}

void ina_spread_fill_ping(const struct ina_host *host,
			  struct ina_endpoint_list *list)
{
	if (host->hs.rank)
		ina_spread_own_list(host, list);
	else
		*list = host->agreement.params.list;
}

void ina_spread_take_ping(struct ina_host *host, u8 rank,
			  const struct ina_endpoint_list *list)
{
	if (!host->hs.rank) {
		ina_spread_take_list(host, rank, list);
	} else if (!rank && !host->agreement.serial) {
		host->agreement.params.list = *list;
		ina_spread_apply(host, true);
	}
}

void ina_spread_take_update(struct ina_host *host, const struct ina_hdr *hdr,
			    const struct ina_spread_params *params)
{
	struct ina_agreement *agreement = &host->agreement;

	if (!host->hs.rank) {
		if (!(hdr->flags & INA_F_REPEAT))
			ina_ranks_add(&agreement->owed, hdr->rank);
		else if (hdr->tag == agreement->serial)
			ina_ranks_remove(&agreement->unconfirmed, hdr->rank);
		ina_spread_take_list(host, hdr->rank, &params->list);
		return;
	}
	ina_ranks_clear(&agreement->unconfirmed);
	ina_ranks_add(&agreement->owed, 0);
	if (hdr->tag <= agreement->serial)
		return;
	agreement->serial = hdr->tag;
	agreement->from = hdr->seq;
	agreement->differing = hdr->ranks;
	agreement->params = *params;
	ina_spread_apply(host, false);
}

u64 ina_spread_repeat(struct ina_host *host, u64 now)
{
	struct ina_agreement *agreement = &host->agreement;
	struct ina_flow *flow = &host->memory->flow;

	if (ina_ranks_empty(&agreement->unconfirmed) || !host->has_layout)
		return INA_NEVER;
	if (now >= agreement->tell_at) {
		ina_ranks_join(&agreement->owed, &agreement->unconfirmed);
		agreement->tell_at = now + ina_rto(&flow->rtt, &flow->tune,
						   agreement->tries++);
	}
	return ina_flow_busy(flow) ? agreement->tell_at : INA_NEVER;
}

void ina_spread_fill(const struct ina_host *host,
		     struct ina_spread_params *params)
{
	if (host->hs.rank)
		ina_spread_own_list(host, &params->list);
	else
		*params = host->agreement.params;
}
