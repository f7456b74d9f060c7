// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lane_count.h"
#include "lib/transport/lanes.h"
#include "util/capacity.h"
#include "util/text.h"

/* The most lanes that a process opens unasked, beyond the first of each job. */
#define EXTRA_LANES_MAX 32

_Static_assert(sizeof(struct ina_lane_offer) <= INA_EXCHANGE_BYTES,
	       "an offer takes one step");

/* @own's part of its link and of its CPUs. */
static void share_of(const struct ina_lane_offer *offers, u32 count,
		     const struct ina_lane_offer *own, u32 *mbps, u32 *cpus)
{
	u32 on_link = 0, on_cpus = 0;
	u64 ranks = 0;

	for (const struct ina_lane_offer *other = offers;
	     other < offers + count; other++) {
		cpu_set_t both;

		if (memcmp(own->netns.boot_id, other->netns.boot_id,
			   sizeof(own->netns.boot_id)) ||
		    (other != own && !own->netns.inode))
			continue;
		on_link += !memcmp(own->addr.ip, other->addr.ip,
				   sizeof(own->addr.ip));
		CPU_AND(&both, &own->allowed, &other->allowed);
		if (other == own || CPU_COUNT(&both)) {
			on_cpus++;
			ranks += other->ranks;
		}
	}
	*mbps = own->mbps / on_link;
	*cpus = own->cpus > ranks ? (own->cpus - ranks) / on_cpus : 0;
}

void ina_lanes_choose(const struct ina_lane_offer *offers, u32 count,
		      struct ina_lane_count *chosen)
{
	for (u32 i = 0; i < count; i++) {
		u32 mbps, cpus, lanes;

		share_of(offers, count, &offers[i], &mbps, &cpus);
		lanes = ina_lanes_for(mbps, cpus);
		if (i && lanes >= chosen->lanes)
			continue;
		chosen->lanes = lanes;
		if (mbps)
			snprintf(chosen->why, sizeof(chosen->why),
				 "rank %u has %u Mbit/s and %u idle CPUs",
				 offers[i].rank, mbps, cpus);
		else
			snprintf(chosen->why, sizeof(chosen->why),
				 "rank %u has a link of unknown speed",
				 offers[i].rank);
	}
}

void ina_lanes_set_limits(const struct ina_env *env, struct ina_peer_info *peer)
{
	const char *ifname = env->config.ifname;
	cpu_set_t allowed = env->config.affinity.cpus;
	u32 extra = ina_min(ina_extra_lanes(), EXTRA_LANES_MAX);
	u32 cpus;

	peer->lanes = env->lanes;
	peer->lanes_most = 1;
	if (env->lanes)
		return;
	/* One CPU is the caller's. */
	cpus = ina_cpus_allowed(&allowed) - 1;
	peer->lanes_limit = INA_LANES_BY_CPUS;
	if (cpus < 2)
		return;
	peer->lanes_most = ina_lanes_for(
		*ifname ? ina_link_mbps(ifname) : ina_link_mbps_at(NULL), cpus);
	if (2 * peer->lanes_most <= cpus)
		peer->lanes_limit = INA_LANES_BY_LINK;
	while (extra + peer->lanes_most - 1 > EXTRA_LANES_MAX) {
		peer->lanes_most /= 2;
		peer->lanes_limit = INA_LANES_BY_JOBS;
	}
}

/* Rounds a number of lanes that came from another rank down to a valid one. */
static u32 valid_lanes(u32 lanes)
{
	return ina_lanes_for(~0U, lanes);
}

static int read_settings(const struct ina_peer_info *peers, u32 size,
			 char *error)
{
	const struct ina_peer_info *first = NULL;

	for (const struct ina_peer_info *peer = peers; peer < peers + size;
	     peer++) {
		if (!peer->lanes)
			continue;
		first = first ?: peer;
		if (peer->lanes != first->lanes)
			return ina_explain(
				error, -EINVAL,
				"INA_LANES is %u on rank %td and %u on rank %td; give all ranks the same",
				first->lanes, first - peers, peer->lanes,
				peer - peers);
	}
	return first ? valid_lanes(first->lanes) : 0;
}

int ina_lanes_upper_bound(const struct ina_peer_info *peers, u32 size,
			  struct ina_lane_count *most,
			  char error[INA_ERROR_BYTES])
{
	static const char *const limits[] = {
		[INA_LANES_BY_CPUS] = "has no CPUs for more",
		[INA_LANES_BY_LINK] = "has no link known to need more",
		[INA_LANES_BY_JOBS] = "has many lanes in other jobs",
	};
	int set = read_settings(peers, size, error);
	u32 least = 0;

	if (set < 0)
		return set;
	*most = (struct ina_lane_count){ set, true, "INA_LANES is set" };
	if (set)
		return 0;
	for (u32 rank = 1; rank < size; rank++)
		if (peers[rank].lanes_most < peers[least].lanes_most)
			least = rank;
	most->lanes = valid_lanes(peers[least].lanes_most);
	snprintf(most->why, sizeof(most->why), "rank %u %s", least,
		 limits[ina_min(peers[least].lanes_limit, INA_LANES_BY_JOBS)]);
	most->final = most->lanes == 1;
	return 0;
}

static void make_offer(const struct ina_env *env, struct ina_owner *flow,
		       struct ina_lane_offer *offer)
{
	struct ina_info info;
	u32 allowed, idle;

	flow->ops->info(flow, &info);
	offer->rank = env->config.rank;
	offer->addr = info.local;
	offer->mbps = *env->config.ifname ? ina_link_mbps(env->config.ifname) :
					    ina_link_mbps_at(&info.local);
	ina_netns_id_read(&offer->netns);
	offer->allowed = env->config.affinity.cpus;
	allowed = ina_cpus_allowed(&offer->allowed);
	idle = offer->mbps > INA_LANE_MBPS ? ina_cpus_idle(&offer->allowed) :
					     allowed;
	offer->cpus = ina_min(allowed, idle);
}

int ina_lanes_agree(const struct ina_env *env, struct ina_exchange *ex,
		    u32 ranks, struct ina_lane_count *count)
{
	struct ina_lane_offer *offers = calloc(ex->size, sizeof(*offers));
	struct ina_lane_offer own = { .ranks = ranks };
	struct ina_lane_count chosen = *count;
	int err = offers ? 0 : ina_explain(ex->error, -ENOMEM, "out of memory");

	make_offer(env, ex->flow, &own);
	err = ina_exchange(ex, err, &own, sizeof(own));
	if (!err && offers) {
		for (u32 i = 0; i < ex->size; i++)
			memcpy(&offers[i], ina_exchanged(ex, i, sizeof(own)),
			       sizeof(own));
		ina_lanes_choose(offers, ex->size, &chosen);
	}
	if (chosen.lanes <= count->lanes)
		*count = chosen;
	free(offers);
	return err;
}
