// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/spread.h>
#include <inad/inad.h>
#include <inad/joins/member.h>
#include <inad/joins/members.h>
#include <inad/joins/plan.h>
#include <inad/joins/plans.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>

#include "agent.h"
#include "fast_path.h"
#include "flow.h"
#include "flow_plan.h"
#include "info_poll.h"
#include "labels.h"
#include "totals.h"

#define REVIEW_GAP (250 * INA_MS)

/* The initial estimate: the jobs at a one-armed endpoint share its link equally. */
static u32 capacity_share(const struct flow *flow,
			  const struct config_endpoint *endpoint)
{
	const struct member *member =
		members_find(&flow->members, &endpoint->addr);

	if (endpoint->capacity == INA_CAPACITY_IN_PATH || !member ||
	    !member->jobs)
		return endpoint->capacity;
	return endpoint->capacity / member->jobs ?: 1;
}

static bool has_one_armed_endpoint(void)
{
	for (u32 i = 0; i < config.host.endpoints; i++)
		if (config.host.endpoint[i].capacity != INA_CAPACITY_IN_PATH)
			return true;
	return false;
}

static void route_again(struct ina_timer *unused)
{
	flows_refresh();
}

static void take_answer(struct member *member,
			const struct join_message *answer,
			const struct ina_addr *from)
{
	static struct ina_timer timer = { .fire = route_again };

	if (!answer->status != !member->refusal ||
	    (!answer->status && answer->jobs != (member->jobs ?: 1) &&
	     has_one_armed_endpoint()))
		ina_timer_by(&timer, ina_now_ns());
}

static void spread_routes(struct flow *flow)
{
	struct ina_agent_routes *routes = &flow->routes;
	u32 *capacity = routes->capacity;

	*routes = (struct ina_agent_routes){ .type = INA_AGENT_ROUTES,
					     .by_capacity = true };
	for (u32 i = 0; i < config.host.endpoints && flow->params.size > 1;
	     i++) {
		const struct config_endpoint *each = &config.host.endpoint[i];

		if (ina_addr_family(&each->addr) !=
		    ina_addr_family(&flow->local))
			continue;
		capacity[routes->endpoints] = capacity_share(flow, each);
		routes->endpoint[routes->endpoints++] = each->addr;
	}
	ina_spread(flow->params.size, flow->params.columns, capacity,
		   routes->endpoints, routes->route);
}

/* If all of the flow's endpoints refuse it, returns the last refused join. */
static const struct member *refused_by_all(const struct flow *flow)
{
	const struct member *member = NULL;

	for (u32 i = 0; i < flow->routes.endpoints; i++) {
		member =
			members_find(&flow->members, &flow->routes.endpoint[i]);
		if (!member || !member->refusal)
			return NULL;
	}
	return member;
}

static void explain_no_switch(struct flow *flow)
{
	const struct member *refused = refused_by_all(flow);

	flow->refused = refused;
	if (refused)
		set_reason(flow->no_switch, "switch %s refuses the job: %s",
			   ina_ip_text(&refused->contact->addr),
			   refused->refusal);
	else if (flow->routes.endpoints)
		*flow->no_switch = '\0';
	else if (flow->params.size == 1)
		set_reason(flow->no_switch, "the job has one rank");
	else if (flow->plan)
		set_reason(flow->no_switch, "its plan sends all direct");
	else if (flow->own_routes)
		set_reason(flow->no_switch, "an administrator set no endpoint");
	else if (config.host.names)
		set_reason(flow->no_switch,
			   "inad finds no IPv%d address for endpoint %.64s",
			   ina_addr_is_v4(&flow->local) ? 4 : 6,
			   config.host.name[0].text);
	else
		set_reason(flow->no_switch,
			   "inad's config has no IPv%d endpoint",
			   ina_addr_is_v4(&flow->local) ? 4 : 6);
}

/* Reroutes flows when a switch of their plan fails or recovers. */
static void review_plans(struct ina_timer *timer)
{
	struct ina_agent_routes routes;
	const struct flow *flow;
	bool changed = false;

	LIST_FOREACH(flow, &flows, link) {
		if (!flow->plan)
			continue;
		flow_plan_routes(plans_find(flow->plan), flow, &routes);
		changed |= !!memcmp(&routes, &flow->routes, sizeof(routes));
		ina_timer_by(timer, ina_now_ns() + REVIEW_GAP);
	}
	if (changed)
		flows_refresh();
}

static void follow_plan(struct flow *flow, const struct plan *plan,
			struct join_message *claim)
{
	static struct ina_timer timer = { .fire = review_plans };

	claim->plan = plan->id;
	members_join(&flow->members, flow->netns, plan->addr + plan->hosts,
		     plan->nodes - plan->hosts, claim);
	flow_plan_routes(plan, flow, &flow->routes);
	flow_plan_shares(plan, flow, flow->reducer);
	flow->shared = true;
	ina_timer_by(&timer, ina_now_ns() + REVIEW_GAP);
}

static void follow_config(struct flow *flow, const struct join_message *claim)
{
	if (!flow->own_routes)
		spread_routes(flow);
	flow->routes.labels = flow_labels(flow);
	memcpy(flow->reducer, flow->params.reducer, sizeof(flow->reducer));
	members_join(&flow->members, flow->netns, flow->routes.endpoint,
		     flow->routes.endpoints, claim);
}

void flow_route(struct flow *flow)
{
	const struct plan *plan = flow->own_routes ? NULL :
						     flow_find_plan(flow);
	struct join_message claim = join_claim_of(
		flow->job, &flow->params, flow->rank, &flow->local, flow->uid);

	rules_apply(&config.rules, &claim.tenancy, flow->uid, flow->job);
	tenancy_overlay(&claim.tenancy, &flow->own_tenancy);
	flow->tenancy = claim.tenancy;
	flow->members.answered = take_answer;
	flow->plan = plan ? plan->id : 0;
	if (plan)
		follow_plan(flow, plan, &claim);
	else
		follow_config(flow, &claim);
	explain_no_switch(flow);
	fast_path_update(flow);
}

void flow_set_dscp(struct flow *flow, u32 dscp)
{
	if (flow->dscp == dscp)
		return;
	flow->dscp = dscp;
	fast_path_update(flow);
}

void flows_refresh(void)
{
	struct flow *flow;

	LIST_FOREACH(flow, &flows, link) {
		struct ina_agent_routes before = flow->routes;
		bool refused = flow->refused;
		u64 plan = flow->plan;

		flow_route(flow);
		if (plan != flow->plan || refused != flow->refused ||
		    memcmp(&before, &flow->routes, sizeof(before)))
			flow->owner->send_routes(flow);
	}
}

void flow_refuse(struct flow *flow, const char *reason)
{
	log_warn("refused a flow of uid %u: %s", flow->uid, reason);
	set_reason(flow->no_switch, "inad refused the flow: %.100s", reason);
	strcpy(flow->no_fast_path, flow->no_switch);
}

/*
 * A new socket on @other's port shows that @other has closed it. The exception is
 * two users' sockets that are bound to different devices, which can share a port.
 */
static bool takes_port_of(const struct flow *flow, const struct flow *other)
{
	return flow->uid == other->uid || flow->device <= 0 || !other->device ||
	       flow->device == other->device;
}

bool flow_open(struct flow *flow)
{
	char reason[INA_REASON_BYTES] = "";
	struct flow *other, *next;
	static u32 last_id;
	u32 count = 0;

	list_for_each_entry_safe(other, next, &flows) {
		bool same_port = other->netns == flow->netns &&
				 ina_addr_equal(&other->local, &flow->local);

		if (same_port && takes_port_of(flow, other))
			other->owner->evict(other);
		else if (same_port)
			set_reason(reason, "its port is another user's");
		else if (other->uid == flow->uid)
			count++;
		else if (other->params.token == flow->params.token)
			set_reason(reason, "its token is another user's");
	}
	if (count >= config.host.user_flows)
		set_reason(reason, "uid %u has %u flows, the limit user_flows",
			   flow->uid, count);
	if (*reason) {
		flow_refuse(flow, reason);
		return false;
	}
	flow->id = ++last_id;
	netns_get(flow->netns);
	LIST_INSERT_HEAD(&flows, flow, link);
	log_job("flow %u: rank %u of job %u at %s, uid %u", flow->id,
		flow->rank, flow->job, ina_addr_text(&flow->local), flow->uid);
	flow_route(flow);
	return true;
}

void flow_close(struct flow *flow)
{
	log_job("flow %u has ended", flow->id);
	members_leave(&flow->members);
	fast_path_release(flow);
	LIST_REMOVE(flow, link);
	totals_keep(flow);
	netns_put(flow->netns);
	info_polls_check();
}
