// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "peer_info.h"

static bool can_share(const struct ina_peer_info *a,
		      const struct ina_peer_info *b)
{
	return a->socket && b->socket && a->uid == b->uid &&
	       ina_netns_id_equal(&a->netns, &b->netns);
}

static void find_hosts(struct ina_roster *roster,
		       const struct ina_peer_info *peers, bool apart)
{
	roster->hosts = 0;
	for (u32 rank = 0; rank < roster->size; rank++) {
		u32 other = apart ? rank : 0;

		while (other < rank && !can_share(&peers[other], &peers[rank]))
			other++;
		roster->host_of[rank] = other < rank ? roster->host_of[other] :
						       roster->hosts++;
	}
}

/*
 * Sorts a host's ranks by INA_ORDER, and equal ones from the highest rank down.
 * The lowest rank is the leader, and always last. No result depends on the
 * order.
 */
static void order_host(const struct ina_roster *roster,
		       const struct ina_peer_info *peers, u32 host, u8 *order)
{
	u32 others = ina_roster_count(roster, host) - 1, count = 0;

	for (u32 rank = roster->size; rank--;) {
		u32 at = count;

		if (roster->host_of[rank] != host)
			continue;
		for (; at && count < others &&
		       peers[order[at - 1]].order > peers[rank].order;
		     at--)
			order[at] = order[at - 1];
		order[at] = rank;
		count++;
	}
}

void ina_roster_make(struct ina_roster *roster,
		     const struct ina_peer_info *peers, u32 size)
{
	bool needs_flow = false;

	*roster = (struct ina_roster){ .size = size };
	for (u32 rank = 0; rank < size; rank++)
		needs_flow |= peers[rank].needs_flow;
	find_hosts(roster, peers, false);
	if (roster->hosts == 1 && needs_flow)
		find_hosts(roster, peers, true);

	for (u32 rank = 0; rank < size; rank++)
		roster->first[roster->host_of[rank] + 1]++;
	for (u32 host = 0; host < roster->hosts; host++) {
		roster->first[host + 1] += roster->first[host];
		order_host(roster, peers, host,
			   &roster->order[roster->first[host]]);
	}
}
