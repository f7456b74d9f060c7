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

INA_INLINE bool ina_is_spread(const struct ina_hdr *hdr)
{
	return hdr->type == INA_PKT_SHARES && hdr->flags & INA_F_SPREAD;
}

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

/*
 * To be called when this host's endpoints, their capacities or agreement->fixed
 * have changed.
 */
void ina_spread_relist(struct ina_host *host);

/* Writes the list of endpoints that this rank's full-size pings carry. */
void ina_spread_greet(const struct ina_host *host,
		      struct ina_endpoint_list *list);

void ina_spread_take_greeting(struct ina_host *host, u8 rank,
			      const struct ina_endpoint_list *list);

/* Handles rank 0's new capacities, or at rank 0 another rank's list. */
void ina_spread_take_update(struct ina_host *host, const struct ina_hdr *hdr,
			    const struct ina_spread_terms *params);

/* Repeats what has no answer yet. Returns when to call again. */
u64 ina_spread_repeat(struct ina_host *host, u64 now);

/* The next packet that is owed. ina_spread_fill() writes its payload. */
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

/* Writes the payload for ina_spread_next_update() into @params, which is all zeros. */
void ina_spread_fill(const struct ina_host *host,
		     struct ina_spread_terms *params);

#endif /* INA_CORE_OWNER_SPREAD_AGREE_H */
