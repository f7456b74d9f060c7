// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Exhaustive search: every tree of every reducer, in every combination. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <plan/route/check/check.h>
#include <plan/route/network.h>

#include "cases.h"

#define NODES_MAX 16
#define LIMITS_MAX 64
#define TREES_MAX 3
#define SECTIONS 30

/* How full a tree makes each limit, at a rate of 1. */
struct profile {
	double full[LIMITS_MAX];
};

struct listing {
	const struct route_case *problem;
	u32 *next_links[NODES_MAX];
	u32 endpoints[NODES_MAX], endpoint_count;
	u32 places[3][NODES_MAX][NODES_MAX], limit_count; /* index plus one */
	struct profile *profiles[TREES_MAX];
	u32 counts[TREES_MAX], trees;
};

static bool within(const struct profile *a, const struct profile *b)
{
	for (u32 i = 0; i < LIMITS_MAX; i++)
		if (a->full[i] > b->full[i] + 1e-12)
			return false;
	return true;
}

/* A tree that loads everything at least as much as another is never needed. */
static void keep(struct listing *listing, u32 tree,
		 const struct profile *profile)
{
	struct profile *all = listing->profiles[tree];
	u32 kept = 0;

	for (u32 i = 0; i < listing->counts[tree]; i++)
		if (within(&all[i], profile))
			return;
	for (u32 i = 0; i < listing->counts[tree]; i++)
		if (!within(profile, &all[i]))
			all[kept++] = all[i];
	listing->profiles[tree] = reallocarray(all, kept + 1, sizeof(*all));
	listing->profiles[tree][kept] = *profile;
	listing->counts[tree] = kept + 1;
}

static void weigh(struct listing *listing, u32 index, struct route_tree *tree)
{
	const struct route_case *problem = listing->problem;
	struct route_job job = {
		"job", problem->hosts, problem->job.worker_count, tree, 1, 1, 1
	};
	struct route_plan plan = { problem->request.routing, &job, 1 };
	char error[PLAN_ERROR_BYTES];
	struct profile profile = {};
	struct route_loads loads;

	if (route_check(problem->cluster, &plan, &loads, error) == -EINVAL)
		return;
	for (u32 i = 0; i < loads.count; i++) {
		const struct route_limit *limit = &loads.limits[i];
		u32 *place =
			&listing->places[limit->kind][limit->node][limit->to];

		*place = *place ?: ++listing->limit_count;
		profile.full[*place - 1] = limit->gbps / limit->limit_gbps;
	}
	free(loads.limits);
	keep(listing, index, &profile);
}

static void add_hop(const struct listing *listing, struct route_tree *tree,
		    u32 from, u32 choice, bool merges)
{
	const struct cluster_link *links = listing->problem->cluster->links;
	struct route_hop *hop = &tree->hops[tree->hop_count++];

	hop->from = from;
	hop->to = choice ? listing->endpoints[choice - 1] : tree->reducer;
	hop->merges = merges;
	hop->path[0] = from;
	for (hop->length = 1; from != hop->to; hop->length++) {
		from = cluster_other_end(
			&links[listing->next_links[hop->to][from]], from);
		hop->path[hop->length] = from;
	}
}

/*
 * Tries the tree whose choices are the digits of @number, and returns false
 * past the last. An endpoint that chooses itself stays out.
 */
static bool try_tree(struct listing *listing, u32 index, u32 reducer,
		     u64 number)
{
	const struct route_demand *job = &listing->problem->job;
	u32 choices = listing->endpoint_count + 1, paths[NODES_MAX][NODES_MAX];
	struct route_hop hops[NODES_MAX];
	struct route_tree tree = { reducer, 1, hops, 0 };
	bool twice = false;

	for (u32 i = 0; i < NODES_MAX; i++)
		hops[i].path = paths[i];
	for (u32 i = 0; i < job->worker_count; i++) {
		if (job->workers[i] == reducer)
			continue;
		add_hop(listing, &tree, job->workers[i], number % choices,
			false);
		number /= choices;
	}
	for (u32 i = 0; i < listing->endpoint_count; i++) {
		if (number / 2 % choices != i + 1)
			add_hop(listing, &tree, listing->endpoints[i],
				number / 2 % choices, number % 2);
		else
			twice |= number % 2;
		number /= 2 * choices;
	}
	if (!number && !twice)
		weigh(listing, index, &tree);
	return !number;
}

static double least_time(const struct listing *listing,
			 const struct profile *const *chosen, u32 count,
			 const double *base, double left);

static double time_with(const struct listing *listing,
			const struct profile *const *chosen, u32 count,
			const double *base, double left, double share)
{
	double full[LIMITS_MAX], time = 0;

	for (u32 i = 0; i < listing->limit_count; i++) {
		/* NOLINTNEXTLINE(*NullDereference): every case has a tree */
		full[i] = base[i] + share * chosen[0]->full[i];
		time = full[i] > time ? full[i] : time;
	}
	return count == 1 ? time :
			    least_time(listing, chosen + 1, count - 1, full,
				       left - share);
}

/* The time is convex in each share, so a golden-section search finds the least. */
static double least_time(const struct listing *listing,
			 const struct profile *const *chosen, u32 count,
			 const double *base, double left)
{
	const double golden = (3 - sqrt(5)) / 2;
	double near = 0, far = left, inner = golden * left, least;

	if (count == 1)
		return time_with(listing, chosen, 1, base, left, left);
	least = time_with(listing, chosen, count, base, left, inner);
	for (u32 i = 0; i < SECTIONS; i++) {
		double probe = inner + golden * (far - inner);
		double time =
			time_with(listing, chosen, count, base, left, probe);

		if (time < least) {
			near = inner;
			inner = probe;
			least = time;
		} else {
			far = near;
			near = probe;
		}
	}
	return least;
}

static double best_of(const struct listing *listing,
		      const struct profile **chosen, u32 tree)
{
	static const double empty[LIMITS_MAX];
	double best = 0;

	if (tree == listing->trees)
		return 1 / least_time(listing, chosen, tree, empty, 1);
	for (u32 i = 0; i < listing->counts[tree]; i++) {
		chosen[tree] = &listing->profiles[tree][i];
		best = fmax(best, best_of(listing, chosen, tree + 1));
	}
	return best;
}

double route_exhaustive(const struct route_case *problem)
{
	const struct cluster *cluster = problem->cluster;
	const struct route_demand *job = &problem->job;
	const u32 *reducers = job->reducer_count ? job->reducers : job->workers;
	struct listing listing = { .problem = problem,
				   .trees = job->reducer_count ?:
						    job->worker_count };
	const struct profile *chosen[TREES_MAX];
	double best;

	for (u32 i = 0; i < cluster->node_count; i++) {
		listing.next_links[i] = route_next_links(cluster, i);
		if (cluster->nodes[i].aggregate_gbps)
			listing.endpoints[listing.endpoint_count++] = i;
	}
	for (u32 tree = 0; tree < listing.trees; tree++)
		for (u64 i = 0; try_tree(&listing, tree, reducers[tree], i);)
			i++;
	best = best_of(&listing, chosen, 0);
	for (u32 i = 0; i < cluster->node_count; i++)
		free(listing.next_links[i]);
	for (u32 tree = 0; tree < listing.trees; tree++)
		free(listing.profiles[tree]);
	return best;
}
