// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The job's rate without a plan. Its reducers then have equal shares, and it
 * divides its fragments among a few choices as is quickest: direct, or through
 * one of the configs' endpoints and up through that one's parents. The route
 * checker gives the loads of each choice alone, and the best mix is found from
 * those.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <plan/route/network.h>

#include "unplanned.h"

#define CHOICES_MAX (1 + INA_ENDPOINTS_MAX)
#define STEPS 2048

/* A limit, and its load under each choice if that carries 1 Gbit/s alone. */
struct mixed_limit {
	struct route_limit limit;
	double load[CHOICES_MAX];
};

struct mix {
	struct whole *whole;
	u32 **next_links; /* by destination, once they are needed */
	u32 *entry; /* by a limit's key: 1 + its index in @limits */
	struct mixed_limit *limits;
	u32 count, choices;
};

/* The cluster's node for an endpoint that works, or CLUSTER_NONE. */
static u32 node_of(const struct whole *whole, u32 endpoint)
{
	if (endpoint == INVENTORY_NONE || !whole->endpoint_names[endpoint])
		return CLUSTER_NONE;
	return cluster_find(whole->cluster, whole->endpoint_names[endpoint]);
}

/* If @to is unreachable, the path ends early and the checker refuses it. */
static void add_hop(struct mix *mix, struct route_tree *tree, u32 from, u32 to,
		    bool merges)
{
	const struct cluster *cluster = mix->whole->cluster;
	struct route_hop *hop = plan_append(tree->hops, tree->hop_count);
	const u32 *next = mix->next_links[to] ?: route_next_links(cluster, to);

	mix->next_links[to] = (u32 *)next;
	*hop = (struct route_hop){ .from = from, .to = to, .merges = merges };
	*plan_append(hop->path, hop->length) = from;
	while (next[from] != CLUSTER_NONE) {
		from = cluster_other_end(&cluster->links[next[from]], from);
		*plan_append(hop->path, hop->length) = from;
	}
}

/*
 * Whether @endpoint is @first or one of its ancestors. Sets *@below to its
 * child that leads to @first.
 */
static bool is_above(const struct whole *whole, u32 endpoint, u32 first,
		     u32 *below)
{
	*below = INVENTORY_NONE;
	for (u32 level = 0;
	     level < INA_GROUP_LEVELS && node_of(whole, first) != CLUSTER_NONE;
	     level++) {
		if (first == endpoint)
			return true;
		*below = first;
		first = whole->inventory->endpoints[first].parent;
	}
	return false;
}

/* A flow goes up until it is above the reducer's endpoint, and then down. */
static void add_flow(struct mix *mix, struct route_tree *tree, u32 from,
		     u32 endpoint, u32 reducers_endpoint)
{
	const struct whole *whole = mix->whole;

	for (bool merges = false;; merges = true) {
		u32 to = node_of(whole, endpoint), below;

		add_hop(mix, tree, from,
			to == CLUSTER_NONE ? tree->reducer : to, merges);
		if (to == CLUSTER_NONE || route_hop_from(tree, to))
			return;
		from = to;
		endpoint =
			is_above(whole, endpoint, reducers_endpoint, &below) ?
				below :
				whole->inventory->endpoints[endpoint].parent;
	}
}

/* Each host sends to its endpoint in @first, or with NULL direct. */
static struct route_plan *make_plan(struct mix *mix, const u32 *first)
{
	const struct whole *whole = mix->whole;
	struct route_plan *plan = must_alloc(1, sizeof(*plan));
	struct route_job *job = must_alloc(1, sizeof(*job));
	u32 hosts = whole->launch.hosts;

	/* Where the paths are unknown, an even spread is the rate to beat. */
	*plan = (struct route_plan){ whole->request.routing == ROUTE_FIXED ?
					     ROUTE_FIXED :
					     ROUTE_ECMP,
				     job, 1 };
	*job = (struct route_job){ .name = plan_strdup("job"),
				   .workers = must_alloc(hosts, sizeof(u32)),
				   .worker_count = hosts,
				   .trees = must_alloc(hosts,
						       sizeof(*job->trees)),
				   .tree_count = hosts,
				   .columns = hosts,
				   .gbps = 1 };
	memcpy(job->workers, whole->workers, hosts * sizeof(u32));
	for (u32 r = 0; r < hosts; r++) {
		job->trees[r].reducer = whole->workers[r];
		job->trees[r].columns = 1;
		for (u32 h = 0; h < hosts; h++)
			if (h != r)
				add_flow(mix, &job->trees[r], whole->workers[h],
					 first ? first[h] : INVENTORY_NONE,
					 first ? first[r] : INVENTORY_NONE);
	}
	return plan;
}

static struct mixed_limit *find_limit(struct mix *mix,
				      const struct route_limit *limit)
{
	const struct cluster *cluster = mix->whole->cluster;
	u32 key = 2 * limit->node + (limit->kind == ROUTE_MERGING);

	if (limit->kind == ROUTE_LINK)
		key = 2 * (cluster->node_count +
			   cluster_find_link(cluster, limit->node, limit->to)) +
		      (limit->node < limit->to);
	if (!mix->entry[key]) {
		plan_append(mix->limits, mix->count)->limit = *limit;
		mix->entry[key] = mix->count;
	}
	return &mix->limits[mix->entry[key] - 1];
}

/* Adds the loads of @plan as a choice. False if the checker finds the plan invalid. */
static bool add_choice(struct mix *mix, const struct route_plan *plan)
{
	double hosts = mix->whole->launch.hosts;
	char error[PLAN_ERROR_BYTES];
	struct route_loads loads;

	if (route_check(mix->whole->cluster, plan, &loads, error) == -EINVAL)
		return false;
	for (u32 i = 0; i < loads.count; i++) {
		const struct route_limit *limit = &loads.limits[i];

		/* Without a plan, a switch adds the reducer's own part too. */
		find_limit(mix, limit)->load[mix->choices] =
			limit->gbps * (limit->kind == ROUTE_MERGING ?
					       hosts / (hosts - 1) :
					       1);
	}
	free(loads.limits);
	mix->choices++;
	return true;
}

static bool listed_by_all(const struct inventory *inventory, u32 endpoint)
{
	for (u32 h = 0; h < inventory->host_count; h++)
		if (inventory->hosts[h].endpoints &&
		    !inventory_lists(&inventory->hosts[h], endpoint))
			return false;
	return true;
}

/*
 * Adds a choice for each endpoint that all hosts list. If there is none, choice
 * k sends each host to its own k-th endpoint.
 */
static bool add_merged_choices(struct mix *mix)
{
	const struct inventory *inventory = mix->whole->inventory;
	const struct inventory_host *leader = inventory->hosts;
	bool shared = false, sound = true;

	for (u32 k = 0; k < leader->endpoints; k++)
		shared |= listed_by_all(inventory, leader->endpoint[k]);
	for (u32 k = 0; k < leader->endpoints; k++) {
		u32 first[INA_RANKS_MAX];
		struct route_plan *plan;

		if (shared && !listed_by_all(inventory, leader->endpoint[k]))
			continue;
		for (u32 h = 0; h < inventory->host_count; h++) {
			const struct inventory_host *host =
				&inventory->hosts[h];

			first[h] =
				host->endpoints <= (shared ? 0 : k) ?
					INVENTORY_NONE :
					(shared ? leader : host)->endpoint[k];
		}
		plan = make_plan(mix, first);
		sound &= add_choice(mix, plan);
		route_plan_free(plan);
	}
	return sound;
}

/* How full the fullest limit is after one more step by @choice. */
static double fullest_after(const struct mix *mix, u32 choice, double *squares)
{
	double most = 0;

	*squares = 0;
	for (u32 i = 0; i < mix->count; i++) {
		const struct mixed_limit *each = &mix->limits[i];
		double part = (each->limit.gbps + each->load[choice]) /
			      each->limit.limit_gbps;

		/* Not a number for an unused limit of zero. */
		if (part > 0) {
			most = fmax(most, part);
			*squares += part * part;
		}
	}
	return most;
}

/*
 * Divides the traffic into STEPS parts, and gives each to the choice that
 * leaves the most spare capacity. Returns the rate.
 */
static double fill(struct mix *mix)
{
	double least = 0;

	for (u32 i = 0; i < mix->count; i++)
		mix->limits[i].limit.gbps = 0;
	for (u32 step = 0; step < STEPS; step++) {
		double least_squares = 0, squares;
		u32 best = 0;

		for (u32 choice = 0; choice < mix->choices; choice++) {
			double most = fullest_after(mix, choice, &squares);

			if (choice &&
			    (most > least ||
			     (most == least && squares >= least_squares)))
				continue;
			best = choice;
			least = most;
			least_squares = squares;
		}
		for (u32 i = 0; i < mix->count; i++)
			mix->limits[i].limit.gbps += mix->limits[i].load[best];
	}
	return STEPS / least;
}

static int fullest_first(const void *a, const void *b)
{
	const struct route_limit *left = a, *right = b;

	return plan_ascending(&(double){ right->gbps / right->limit_gbps },
			      &(double){ left->gbps / left->limit_gbps });
}

static struct route_loads loads_at(const struct mix *mix, double gbps)
{
	struct route_loads loads = {};

	for (u32 i = 0; i < mix->count; i++) {
		struct route_limit limit = mix->limits[i].limit;

		limit.gbps *= gbps / STEPS;
		if (limit.gbps > 0)
			*plan_append(loads.limits, loads.count) = limit;
	}
	if (loads.count)
		qsort(loads.limits, loads.count, sizeof(*loads.limits),
		      fullest_first);
	return loads;
}

bool whole_rate_unplanned(struct whole *whole)
{
	const struct cluster *cluster = whole->cluster;
	struct mix mix = {
		.whole = whole,
		.next_links = must_alloc(cluster->node_count, sizeof(u32 *)),
		.entry = must_alloc(
			2 * (cluster->node_count + cluster->link_count),
			sizeof(u32)),
	};
	struct route_plan *direct = make_plan(&mix, NULL);
	bool complete = add_choice(&mix, direct) && add_merged_choices(&mix);
	double gbps = mix.choices ? fill(&mix) : 0;

	if (gbps > 0 && isfinite(gbps)) {
		direct->jobs->gbps = gbps;
		whole->unplanned = (struct route_report){
			.cluster = cluster,
			.plan = direct,
			.loads = loads_at(&mix, gbps),
		};
	} else {
		route_plan_free(direct);
	}
	for (u32 i = 0; i < cluster->node_count; i++)
		free(mix.next_links[i]);
	free(mix.next_links);
	free(mix.entry);
	free(mix.limits);
	return complete && whole->unplanned.plan;
}
