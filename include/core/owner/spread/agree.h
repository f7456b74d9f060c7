/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How ranks get the same routes. Each tells rank 0 its endpoints, and rank 0
 * tells all which of its own to use, with what capacities, and from which
 * fragment on. Both travel in the pings that open the flow, and later changes in
 * INA_PKT_SHARES packets with INA_F_SPREAD.
 *
 * No result depends on a route. So rank 0 holds nothing back for a change, and
 * only places it beyond what the others can have sent.
 */
#ifndef INA_CORE_OWNER_SPREAD_AGREE_H
#define INA_CORE_OWNER_SPREAD_AGREE_H

#include <core/owner/route_table.h>
#include "spread.h"
#include <core/owner/state.h>

/* A change takes effect at least this many fragments ahead of rank 0. */
#define INA_SPREAD_LEAD 32
/* New capacities are kept for at least this long before they are raised. */
#define INA_TRIAL_GAP_MIN (2000 * INA_MS)

/**
 * ina_is_spread() - whether a packet is INA_PKT_SHARES with INA_F_SPREAD set
 * @hdr: the packet's header
 */
INA_INLINE bool ina_is_spread(const struct ina_hdr *hdr)
{
	return hdr->type == INA_PKT_SHARES && hdr->flags & INA_F_SPREAD;
}

/**
 * ina_spread_list_valid() - whether a list's count and capacities are in range
 * @list: the list
 */
bool ina_spread_list_valid(const struct ina_endpoint_list *list);

/*
 * Returns the job's list of endpoints. Sets @own to this host's list, and @way
 * as ina_spread_match() does for the two.
 */
const struct ina_endpoint_list *ina_spread_ways(const struct ina_host *host,
						struct ina_endpoint_list *own,
						u8 way[INA_ENDPOINTS_MAX]);

/**
 * ina_spread_announce() - apply rank 0's changed capacities, and tell the other
 *     ranks
 * @host: rank 0's
 */
void ina_spread_announce(struct ina_host *host);

/**
 * ina_spread_relist() - take note of a change in this host's endpoints
 * @host: the flow's owner
 *
 * Call it when the endpoints, their capacities or agreement->fixed have changed.
 */
void ina_spread_relist(struct ina_host *host);

/**
 * ina_spread_fill_ping() - write the endpoints that this rank's full-size pings carry
 * @host: the flow's owner
 * @list: receives them
 */
void ina_spread_fill_ping(const struct ina_host *host,
			  struct ina_endpoint_list *list);

/**
 * ina_spread_take_ping() - handle the endpoints that a full-size ping carried
 * @host: the flow's owner
 * @rank: the ping's sender
 * @list: its endpoints
 */
void ina_spread_take_ping(struct ina_host *host, u8 rank,
			  const struct ina_endpoint_list *list);

/**
 * ina_spread_take_update() - handle rank 0's new capacities, or another rank's list
 * @host: the flow's owner
 * @hdr: the packet's header
 * @params: the packet's payload
 *
 * Only rank 0 receives the other ranks' lists.
 */
void ina_spread_take_update(struct ina_host *host, const struct ina_hdr *hdr,
			    const struct ina_spread_params *params);

/**
 * ina_spread_repeat() - repeat the endpoint updates that have no answer yet
 * @host: the flow's owner
 * @now: the time, in ns
 *
 * Return: when to call again.
 */
u64 ina_spread_repeat(struct ina_host *host, u64 now);

/**
 * ina_spread_next_update() - take the next endpoint update that is owed
 * @host: the flow's owner
 * @out: receives the packet, whose payload ina_spread_fill() writes
 *
 * Return: false if none is owed.
 */
INA_INLINE bool ina_spread_next_update(struct ina_host *host,
				       struct ina_out *out)
{
	struct ina_agreement *agreement = &host->agreement;

	if (ina_ranks_empty(&agreement->owed))
		return false;
	ina_out_begin(out, &host->memory->flow, INA_PKT_SHARES, agreement->from,
		      ina_ranks_pop(&agreement->owed));
	out->hdr.flags = INA_F_SPREAD;
	if (host->hs.rank && ina_ranks_empty(&agreement->unconfirmed))
		out->hdr.flags |= INA_F_REPEAT;
	out->hdr.tag = agreement->serial;
	out->hdr.ranks = agreement->differing;
	out->len = sizeof(agreement->params);
	return true;
}

/**
 * ina_spread_fill() - write the payload for ina_spread_next_update()
 * @host: the flow's owner
 * @params: the payload, all zeros on entry
 */
void ina_spread_fill(const struct ina_host *host,
		     struct ina_spread_params *params);

#endif /* INA_CORE_OWNER_SPREAD_AGREE_H */
