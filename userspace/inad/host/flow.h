/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow as the host agent knows it, whoever owns it. */
#ifndef INA_INAD_HOST_FLOW_H
#define INA_INAD_HOST_FLOW_H

#include <control/rank/agent_abi.h>
#include <inad/joins/members.h>

struct flow;

struct owner {
	const char *name;
	/* Sends the routes, @no_switch and, to rank 0, the reducers' shares. */
	void (*send_routes)(struct flow *flow);
	/* Sets a tunable, which the caller has validated. Returns 0 or -errno. */
	int (*tune)(struct flow *flow, const char *name, u32 value);
	/* Requests counters. The owner calls flow_set_info(), at once or later. */
	void (*ask)(struct flow *flow);
	/* Another flow has taken its port. Must call flow_close(). */
	void (*evict)(struct flow *flow);
};

struct fast_links {
	u32 count, index[CONFIG_INTERFACES_MAX];
};

struct flow {
	/* Set by the owner before flow_open(). */
	const struct owner *owner;
	struct netns *netns;
	u32 uid, pid, job, rank, layout;
	u32 node; /* 1 + the NUMA node for its memory; 0: any */
	u32 dscp; /* its tunable, which XDP must obey too */
	bool wants_fast_path; /* also where the config says "auto" */
	struct ina_params params;
	struct ina_addr local, peer[INA_RANKS_MAX];
	int device; /* that its socket is bound to; 0: none; -1: not known */
	bool own_routes; /* an administrator set @routes */
	struct ina_agent_routes routes;
	struct tenancy own_tenancy; /* what an administrator set for this flow */

	LIST_ENTRY(flow) link;
	u32 id;
	struct tenancy tenancy; /* the host's rules, and @own_tenancy */
	struct memory *memory; /* NULL without the fast path */
	const struct ina_flow *state; /* in @memory, so untrusted; may be NULL */
	struct fast_links links; /* the interfaces where it has XDP */
	u32 largest; /* of the messages that go by XDP, in bytes */
	/* Attached XDP slows larger messages, though it skips them. */
	bool xdp_copies;
	bool bulk; /* @xdp_copies, and most recent bytes were in larger messages */
	u64 reviewed_bytes, reviewed_messages;
	const char *dropped; /* why its owner has given up XDP, or NULL */
	u32 loss; /* @dropped as an enum loss */
	char why_fast_path[INA_REASON_BYTES];
	char no_fast_path[INA_REASON_BYTES], no_switch[INA_REASON_BYTES];
	bool refused; /* by all its endpoints; @no_switch has a reason */
	u64 plan; /* the one that it follows, or 0 */
	/*
	 * The reducer of each column. It is sent only once a plan has set it
	 * (@shared).
	 */
	u8 reducer[INA_COLUMNS_MAX];
	bool shared;
	struct members members; /* under @plan, at all of its switches */
	struct ina_info info;
	struct ina_spread_info spread;
	u64 info_at;
};

LIST_HEAD(flow_list, flow);
extern struct flow_list flows;

/**
 * flow_column_route() - the route of a column
 * @flow: the flow
 * @column: the column's index
 *
 * Return: 1 + the index of its endpoint, or 0 for direct.
 */
static inline u32 flow_column_route(const struct flow *flow, u32 column)
{
	const struct ina_agent_routes *routes = &flow->routes;

	return routes
		->route[routes->by_reducer ? flow->reducer[column] : column];
}

/**
 * flow_visible() - whether a user may see a flow in reports
 * @flow: the flow
 * @uid: the user
 *
 * Return: true for root and for the flow's own user.
 */
static inline bool flow_visible(const struct flow *flow, u32 uid)
{
	return !uid || flow->uid == uid;
}

#endif /* INA_INAD_HOST_FLOW_H */
