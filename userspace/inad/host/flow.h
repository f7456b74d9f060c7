/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The host agent: what inad does for a flow, whoever owns it. */
#ifndef INA_INAD_HOST_FLOW_H
#define INA_INAD_HOST_FLOW_H

#include <control/rank/agent_abi.h>
#include <inad/joins/members.h>

struct flow;

struct owner {
	const char *name;
	/* And why there is no switch and, at rank 0, the shares. */
	void (*send_routes)(struct flow *flow);
	/* 0 or -errno. The name and the value are valid. */
	int (*tune)(struct flow *flow, const char *name, u32 value);
	/* Leads to flow_set_info(), at once or later. */
	void (*ask)(struct flow *flow);
	/* Its port has a new holder. Calls flow_close(). */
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
	struct ina_terms terms;
	struct ina_addr local, peer[INA_RANKS_MAX];
	int device; /* that its socket is bound to; 0: none; -1: not known */
	bool own_routes; /* an administrator's, in place of the config's */
	struct ina_agent_routes routes;
	struct tenancy own_tenancy; /* likewise */

	LIST_ENTRY(flow) link;
	u32 id;
	struct tenancy tenancy; /* all that this host gives */
	struct memory *memory; /* NULL without the fast path */
	const struct ina_flow *state; /* in @memory, and hostile; may be NULL */
	struct fast_links links; /* the interfaces where it has XDP */
	u32 largest; /* of the messages that go by XDP, in bytes */
	bool xdp_copies; /* XDP slows the larger ones, though it passes them */
	bool bulk; /* that is so, and of late most bytes were in larger ones */
	u64 reviewed_bytes, reviewed_messages;
	const char *dropped; /* why its owner has given up XDP, or NULL */
	u32 loss; /* the same, as an enum loss */
	char why_fast_path[INA_REASON_BYTES];
	char no_fast_path[INA_REASON_BYTES], no_switch[INA_REASON_BYTES];
	bool refused; /* by all its endpoints; @no_switch has a reason */
	u64 plan; /* the one that it follows, or 0 */
	/* A rank for each column. Until a plan has set it, it is not sent. */
	u8 reducer[INA_COLUMNS_MAX];
	bool shared;
	struct members members; /* under @plan, at all of its switches */
	struct ina_info info;
	struct ina_spread_info spread;
	u64 info_at;
};

LIST_HEAD(flow_list, flow);
extern struct flow_list flows;

static inline u32 flow_column_route(const struct flow *flow, u32 column)
{
	const struct ina_agent_routes *routes = &flow->routes;

	return routes
		->route[routes->by_reducer ? flow->reducer[column] : column];
}

static inline bool flow_visible(const struct flow *flow, u32 uid)
{
	return !uid || flow->uid == uid;
}

#endif /* INA_INAD_HOST_FLOW_H */
