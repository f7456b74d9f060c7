// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Folds any network into nested domains: hosts, racks, pods and so on. Only
 * the links that leave a domain count, and as one, as with even multipath.
 */
#include "internal.h"

#define NO_TIER 0

struct folding {
	const struct cluster *cluster;
	u32 *level; /* hops to the nearest GPU */
	u32 *leader[PLACE_TIERS]; /* the first node of each node's domain */
};

static bool is_bystander(const struct cluster_node *node)
{
	return !node->is_switch && !node->gpus;
}

static void find_levels(struct folding *folding)
{
	const struct cluster *cluster = folding->cluster;
	u32 *queue = must_alloc(cluster->node_count, sizeof(*queue));
	u32 *level = folding->level, end = 0;

	for (u32 i = 0; i < cluster->node_count; i++) {
		level[i] = cluster->nodes[i].gpus ? 0 : CLUSTER_NONE;
		if (!level[i])
			queue[end++] = i;
	}
	for (u32 next = 0; next < end; next++) {
		const struct cluster_node *node = &cluster->nodes[queue[next]];

		for (u32 i = 0; i < node->link_count; i++) {
			u32 other = cluster_other_end(
				&cluster->links[node->links[i]], queue[next]);

			if (level[other] != CLUSTER_NONE ||
			    is_bystander(&cluster->nodes[other]))
				continue;
			level[other] = level[queue[next]] + 1;
			queue[end++] = other;
		}
	}
	free(queue);
}

static u32 link_tier(const struct folding *folding,
		     const struct cluster_link *link)
{
	u32 a = folding->level[link->ends[0]];
	u32 b = folding->level[link->ends[1]];

	if (a == CLUSTER_NONE || b == CLUSTER_NONE)
		return NO_TIER;
	return ina_min(ina_min(a, b) + 1, PLACE_TIERS - 1);
}

static u32 find_leader(u32 *leader, u32 node)
{
	while (leader[node] != node)
		node = leader[node] = leader[leader[node]];
	return node;
}

static void join(u32 *leader, u32 a, u32 b)
{
	a = find_leader(leader, a);
	b = find_leader(leader, b);
	leader[a > b ? a : b] = a > b ? b : a;
}

/* Returns whether links of a higher tier remain. */
static bool fold_tier(struct folding *folding, u32 tier)
{
	const struct cluster *cluster = folding->cluster;
	u32 *leader = must_alloc(cluster->node_count, sizeof(*leader));
	u32 unlinked = CLUSTER_NONE;
	bool more = !tier;

	for (u32 i = 0; i < cluster->node_count; i++)
		leader[i] = i;
	/* Hosts of which no link is known are taken as one rack. */
	for (u32 i = 0; tier && i < cluster->hosts; i++) {
		if (cluster->nodes[i].link_count || !cluster->nodes[i].gpus)
			continue;
		if (unlinked == CLUSTER_NONE)
			unlinked = i;
		join(leader, unlinked, i);
	}
	for (u32 i = 0; i < cluster->link_count; i++) {
		const struct cluster_link *link = &cluster->links[i];
		u32 own = link_tier(folding, link);

		if (own != NO_TIER && own <= tier)
			join(leader, link->ends[0], link->ends[1]);
		more |= own > tier;
	}
	for (u32 i = 0; i < cluster->node_count; i++)
		leader[i] = find_leader(leader, i);
	folding->leader[tier] = leader;
	return more; /* NOLINT(*.Malloc): each tier has a place of its own */
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	for (int tier = PLACE_TIERS - 1; tier >= 0; tier--)
		if (a->domain[tier] != b->domain[tier])
			return a->domain[tier] < b->domain[tier] ? -1 : 1;
	return 0;
}

/* Replaces the sites' leaders by domains. */
static void number_domains(struct placer *placer, u32 tier)
{
	u32 count = placer->tier_start[tier], last = CLUSTER_NONE;

	for (u32 i = 0; i < placer->site_count; i++) {
		struct site *site = &placer->sites[i];

		if (site->domain[tier] != last)
			placer->domains[count++].first = i;
		last = site->domain[tier];
		site->domain[tier] = count - 1;
		placer->domains[count - 1].end = i + 1;
	}
	placer->tier_start[tier + 1] = count;
}

/* NULL if, at this tier, @node is not yet with any site. */
static struct domain *domain_of(const struct placer *placer,
				const struct folding *folding, u32 node,
				u32 tier)
{
	u32 leader = folding->leader[tier][node];

	if (!placer->cluster->nodes[leader].gpus)
		return NULL;
	return &placer->domains[placer->sites[placer->site_of_host[leader]]
					.domain[tier]];
}

static void add_uplinks(struct placer *placer, const struct folding *folding,
			u32 tier)
{
	const struct cluster *cluster = placer->cluster;

	for (u32 i = 0; i < 2 * cluster->link_count; i++) {
		const struct cluster_link *link = &cluster->links[i / 2];
		u32 from = link->ends[i % 2], to = link->ends[!(i % 2)];
		struct domain *domain;

		if (folding->leader[tier][from] == folding->leader[tier][to] ||
		    link_tier(folding, link) == NO_TIER)
			continue;
		domain = domain_of(placer, folding, from, tier);
		if (!domain)
			continue;
		domain->sent += cluster_spare_gbps(link, from);
		domain->received += cluster_spare_gbps(link, to);
		domain->tally = 1;
	}
	for (u32 i = placer->tier_start[tier]; i < placer->tier_start[tier + 1];
	     i++) {
		struct domain *domain = &placer->domains[i];
		double spare = fmin(domain->sent, domain->received);

		domain->spare_gbps = domain->tally ? spare : INFINITY;
		domain->sent = domain->received = 0;
	}
}

/* An endpoint serves the smallest domain, from a rack up, that it is in. */
static void add_endpoint(struct placer *placer, const struct folding *folding,
			 u32 index)
{
	const struct cluster *cluster = placer->cluster;
	const struct cluster_node *node = &cluster->nodes[index];
	double gbps = node->aggregate_gbps, arms = 0;

	if (!node->is_switch) {
		if (node->drained || node->rack == CLUSTER_NONE)
			return;
		for (u32 i = 0; i < node->link_count; i++) {
			const struct cluster_link *link =
				&cluster->links[node->links[i]];

			arms += cluster_spare_gbps(
				link, cluster_other_end(link, index));
		}
		gbps = fmin(gbps, arms);
		index = node->rack;
	}
	for (u32 tier = 1; tier < placer->tiers; tier++) {
		struct domain *domain = domain_of(placer, folding, index, tier);

		if (domain) {
			domain->merge_gbps += gbps;
			return;
		}
	}
}

static void arrange_sites(struct placer *placer, const struct folding *folding)
{
	struct site *sites = placer->sites;

	for (u32 i = 0; i < placer->site_count; i++)
		for (u32 tier = 0; tier < placer->tiers; tier++)
			sites[i].domain[tier] =
				folding->leader[tier][sites[i].host];
	qsort(sites, placer->site_count, sizeof(*sites), compare_sites);
	for (u32 i = 0; i < placer->site_count; i++)
		placer->site_of_host[sites[i].host] = i;
}

void place_find_domains(struct placer *placer)
{
	const struct cluster *cluster = placer->cluster;
	struct folding folding = { .cluster = cluster };

	folding.level = must_alloc(cluster->node_count, sizeof(u32));
	find_levels(&folding);
	while (fold_tier(&folding, placer->tiers++))
		;
	arrange_sites(placer, &folding);
	placer->domains = must_alloc((size_t)placer->tiers * placer->site_count,
				     sizeof(*placer->domains));
	for (u32 tier = 0; tier < placer->tiers; tier++) {
		number_domains(placer, tier);
		add_uplinks(placer, &folding, tier);
	}
	for (u32 i = 0; i < placer->site_count; i++) {
		struct site *site = &placer->sites[i];

		site->link_gbps = fmin(placer->domains[i].spare_gbps,
				       cluster->nodes[site->host].ingress_gbps);
		placer->domains[i].spare_gbps = site->link_gbps;
	}
	for (u32 i = 0; i < cluster->node_count; i++)
		if (cluster->nodes[i].aggregate_gbps > 0)
			add_endpoint(placer, &folding, i);
	for (u32 tier = 0; tier < placer->tiers; tier++)
		free(folding.leader[tier]);
	free(folding.level);
}
