// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inad/joins/member.h>
#include <inad/joins/plan.h>
#include <inad/joins/plan_layout.h>
#include <inad/joins/plans.h>

#include "flow.h"
#include "flow_plan.h"
#include "labels.h"

/*
 * The plan's node for @rank. For the flow's own rank this uses the local address,
 * since its entry among the peers may be one that no other host knows.
 */
static u32 host_of(const struct plan *plan, const struct flow *flow, u32 rank)
{
	return plan_host(plan,
			 rank == flow->rank ? &flow->local : &flow->peer[rank]);
}

/*
 * A plan fits if the ranks are on exactly its hosts, and no dedicated reducer is on
 * one of its workers.
 */
static bool fits(const struct plan *plan, const struct flow *flow)
{
	const struct ina_params *params = &flow->params;
	struct ina_ranks hosts = {};

	for (u32 rank = 0; rank < params->size; rank++) {
		u32 host = host_of(plan, flow, rank);

		if (host == PLAN_NONE ||
		    (host < plan->workers &&
		     rank + params->dedicated >= params->size))
			return false;
		ina_ranks_add(&hosts, host);
	}
	return ina_ranks_count(&hosts) == plan->hosts;
}

const struct plan *flow_find_plan(const struct flow *flow)
{
	const struct plan *plan;

	TAILQ_FOREACH(plan, &plans, link)
		if (fits(plan, flow))
			return plan;
	return NULL;
}

/* A switch that has not answered yet does not count as failing. */
static bool switch_fails(const struct member *member)
{
	return member->refusal || member->contact->state >= CONTACT_REFUSED ||
	       (member->acknowledged_at && member->plan != member->claim.plan);
}

/*
 * Every host avoids a whole tree if one of its switches fails, so no other switch
 * waits for contributions that cannot come.
 */
static bool tree_works(const struct plan *plan, const struct flow *flow,
		       const struct plan_tree *tree)
{
	for (u32 node = plan->hosts; node < plan->nodes; node++)
		if (tree->next[node] != PLAN_NONE &&
		    switch_fails(flow->members.of[node - plan->hosts]))
			return false;
	return true;
}

/*
 * Adds @node to the endpoints, and returns its route. Returns 0, for direct, if it
 * is not a switch or the list is full.
 */
static u8 route_to(const struct plan *plan, u32 node,
		   struct ina_agent_routes *routes)
{
	u32 i = 0;

	if (!plan_is_switch(plan, node))
		return 0;
	while (i < routes->endpoints &&
	       !ina_ip_equal(&routes->endpoint[i], &plan->addr[node]))
		i++;
	if (i == INA_ENDPOINTS_MAX)
		return 0;
	if (i == routes->endpoints)
		routes->endpoint[routes->endpoints++] = plan->addr[node];
	return i + 1;
}

static u32 last_hop(const struct plan_tree *tree, u32 node)
{
	while (node != PLAN_NONE && tree->next[node] != tree->reducer)
		node = tree->next[node];
	return node;
}

/*
 * Returns the first route that this reducer's results take. @routes->back gets the
 * route for each rank, but only if they take more than one.
 */
static u8 route_results(const struct plan *plan, const struct flow *flow,
			const struct plan_tree *tree,
			struct ina_agent_routes *routes)
{
	bool forked = false;
	u8 first = 0;

	for (u32 rank = 0; rank < flow->params.size; rank++) {
		u32 stop = last_hop(tree, host_of(plan, flow, rank));
		u8 route = route_to(plan, stop, routes);

		routes->back[rank] = route;
		first = first ?: route;
		forked |= route && route != first;
	}
	if (!forked)
		memset(routes->back, 0, sizeof(routes->back));
	return first;
}

/*
 * Makes this rank's layout as a reducer. A rank that the plan does not make a
 * reducer needs one too, for columns that it was given before the plan.
 */
static void make_layout(const struct plan *plan, const struct flow *flow,
			struct ina_layout *layout)
{
	u32 ranks = flow->params.size - flow->params.dedicated;
	u16 host[INA_RANKS_MAX];

	for (u32 rank = 0; rank < ranks; rank++)
		host[rank] = host_of(plan, flow, rank);
	plan_layout(plan_tree(plan, host_of(plan, flow, flow->rank)), host,
		    ranks, layout);
}

void flow_plan_routes(const struct plan *plan, const struct flow *flow,
		      struct ina_agent_routes *routes)
{
	u32 self = host_of(plan, flow, flow->rank);

	*routes = (struct ina_agent_routes){ .type = INA_AGENT_ROUTES,
					     .by_reducer = true,
					     .labels = flow_labels(flow),
					     .has_layout = true };
	make_layout(plan, flow, &routes->layout);
	for (u32 rank = 0; rank < flow->params.size; rank++) {
		const struct plan_tree *tree =
			plan_tree(plan, host_of(plan, flow, rank));
		u8 route;

		if (!tree)
			continue;
		route = rank == flow->rank ?
				route_results(plan, flow, tree, routes) :
				route_to(plan, tree->next[self], routes);
		routes->route[rank] = tree_works(plan, flow, tree) ? route : 0;
	}
}

/* Smooth weighted round-robin, so that any run of columns has the plan's shares. */
void flow_plan_shares(const struct plan *plan, const struct flow *flow,
		      u8 reducer[INA_COLUMNS_MAX])
{
	s64 weight[INA_RANKS_MAX] = {}, credit[INA_RANKS_MAX] = {}, total = 0;
	u32 size = flow->params.size, ranks_on[INA_RANKS_MAX] = {};

	for (u32 rank = 0; rank < size; rank++)
		ranks_on[host_of(plan, flow, rank)]++;
	for (u32 rank = 0; rank < size; rank++) {
		u32 host = host_of(plan, flow, rank);
		const struct plan_tree *tree = plan_tree(plan, host);

		if (tree)
			weight[rank] =
				((s64)tree->weight << 16) / ranks_on[host];
		total += weight[rank];
	}
	for (u32 column = 0; column < INA_COLUMNS_MAX; column++) {
		u32 best = 0;

		for (u32 rank = 0; rank < size; rank++) {
			credit[rank] += weight[rank];
			if (credit[rank] > credit[best])
				best = rank;
		}
		credit[best] -= total;
		reducer[column] = best;
	}
}
