// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Reduces any network to nested domains: hosts, racks, pods and so on. Only the
 * links that leave a domain count. Their rates are added up, as if multipath
 * spread the load evenly.
 */
#include "domains.h"

#define NO_TIER 0

struct folding {
	const struct cluster *cluster;
	u32 *level; /* hops to the nearest GPU */
	u32 *leader[PLACE_TIERS]; /* the first node of each node's domain */
};

static bool is_host_without_gpus(const struct cluster_node *node)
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
			    is_host_without_gpus(&cluster->nodes[other]))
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

static void join(u32 *leader, u32 a, u32 b)
{
	a = plan_find_leader(leader, a);
	b = plan_find_leader(leader, b);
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
		leader[i] = plan_find_leader(leader, i);
	folding->leader[tier] = leader;
	return more; /* NOLINT(*.Malloc): each tier has a place of its own */
}

static int compare_gpu_hosts(const void *left, const void *right)
{
	const struct gpu_host *a = left, *b = right;

	for (int tier = PLACE_TIERS - 1; tier >= 0; tier--)
		if (a->domain[tier] != b->domain[tier])
			return a->domain[tier] < b->domain[tier] ? -1 : 1;
	return 0;
}

/*
 * Creates the domains of @tier, and replaces each host's leader by its domain's
 * index.
 */
static void number_domains(struct placer *placer, u32 tier)
{
	u32 count = placer->tier_start[tier], last = CLUSTER_NONE;

	for (u32 i = 0; i < placer->gpu_host_count; i++) {
		struct gpu_host *gpu_host = &placer->gpu_hosts[i];

		if (gpu_host->domain[tier] != last)
			placer->domains[count++].first = i;
		last = gpu_host->domain[tier];
		gpu_host->domain[tier] = count - 1;
		placer->domains[count - 1].end = i + 1;
	}
	placer->tier_start[tier + 1] = count;
}

/* The domain of @node at @tier, or NULL if it is joined to no host with GPUs there. */
static struct domain *domain_of(const struct placer *placer,
				const struct folding *folding, u32 node,
				u32 tier)
{
	u32 leader = folding->leader[tier][node];

	if (!placer->cluster->nodes[leader].gpus)
		return NULL;
	return &placer->domains[placer->gpu_hosts[placer->gpu_host_of[leader]]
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
		domain->counter = 1;
	}
	for (u32 i = placer->tier_start[tier]; i < placer->tier_start[tier + 1];
	     i++) {
		struct domain *domain = &placer->domains[i];
		double spare = fmin(domain->sent, domain->received);

		domain->spare_gbps = domain->counter ? spare : INFINITY;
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

static void arrange_gpu_hosts(struct placer *placer,
			      const struct folding *folding)
{
	struct gpu_host *gpu_hosts = placer->gpu_hosts;

	for (u32 i = 0; i < placer->gpu_host_count; i++)
		for (u32 tier = 0; tier < placer->tiers; tier++)
			gpu_hosts[i].domain[tier] =
				folding->leader[tier][gpu_hosts[i].host];
	qsort(gpu_hosts, placer->gpu_host_count, sizeof(*gpu_hosts),
	      compare_gpu_hosts);
	for (u32 i = 0; i < placer->gpu_host_count; i++)
		placer->gpu_host_of[gpu_hosts[i].host] = i;
}

void place_find_domains(struct placer *placer)
{
	const struct cluster *cluster = placer->cluster;
	struct folding folding = { .cluster = cluster };

	folding.level = must_alloc(cluster->node_count, sizeof(u32));
	find_levels(&folding);
	while (fold_tier(&folding, placer->tiers++))
		;
	arrange_gpu_hosts(placer, &folding);
	placer->domains =
		must_alloc((size_t)placer->tiers * placer->gpu_host_count,
			   sizeof(*placer->domains));
	for (u32 tier = 0; tier < placer->tiers; tier++) {
		number_domains(placer, tier);
		add_uplinks(placer, &folding, tier);
	}
	for (u32 i = 0; i < placer->gpu_host_count; i++) {
		struct gpu_host *gpu_host = &placer->gpu_hosts[i];

		gpu_host->link_gbps =
			fmin(placer->domains[i].spare_gbps,
			     cluster->nodes[gpu_host->host].ingress_gbps);
		placer->domains[i].spare_gbps = gpu_host->link_gbps;
	}
	for (u32 i = 0; i < cluster->node_count; i++)
		if (cluster->nodes[i].aggregate_gbps > 0)
			add_endpoint(placer, &folding, i);
	for (u32 tier = 0; tier < placer->tiers; tier++)
		free(folding.leader[tier]);
	free(folding.level);
}
