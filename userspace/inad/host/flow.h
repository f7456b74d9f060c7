/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The host agent: what inad does for a flow, whoever owns it. */
#ifndef INAD_FLOW_H
#define INAD_FLOW_H

#include <control/rank/agent_abi.h>

#include "inad/joins/member.h"
#include "inad/joins/plan.h"

struct flow;

struct owner {
	const char *name;
	/* And why there is no switch and, at rank 0, the shares. */
	void (*send_routes)(struct flow *flow);
	/* 0 or -errno. The name and the value are valid. */
	int (*tune)(struct flow *flow, const char *name, u32 value);
	/* Leads to flow_informed(), at once or later. */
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
	struct site *site;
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
	u64 informed_at;
};

LIST_HEAD(flow_list, flow);
extern struct flow_list flows;

#define explain_why(reason, ...) snprintf(reason, INA_REASON_BYTES, __VA_ARGS__)

/* Lists and joins @flow. If refused, it has the reason in both its places. */
bool flow_open(struct flow *flow);
void flow_refuse(struct flow *flow, const char *reason);
void flow_close(struct flow *flow);
/* Brings joins and XDP into line with the config, or with @flow's own routes. */
void flow_route(struct flow *flow);
/* Notes the value that its owner now has. */
void flow_set_dscp(struct flow *flow, u32 dscp);
/* After a change of the config or the network. */
void flows_refresh(void);

static inline u32 flow_way(const struct flow *flow, u32 column)
{
	const struct ina_agent_routes *routes = &flow->routes;

	return routes
		->route[routes->by_reducer ? flow->reducer[column] : column];
}

/* labels.c: the groups of the config, outermost first. */
struct ina_labels flow_labels(const struct flow *flow);

/* flow_plan.c */
const struct plan *flow_find_plan(const struct flow *flow);
/* A reducer whose tree has a failing switch is reached direct. */
void flow_plan_routes(const struct plan *plan, const struct flow *flow,
		      struct ina_agent_routes *routes);
void flow_plan_shares(const struct plan *plan, const struct flow *flow,
		      u8 reducer[INA_COLUMNS_MAX]);

static inline bool flow_visible(const struct flow *flow, u32 uid)
{
	return !uid || flow->uid == uid;
}

/* A wait for fresh struct ina_info of all flows that @uid may see. */
struct survey {
	LIST_ENTRY(survey) link;
	struct timer timer;
	u32 uid;
	u64 started_at; /* 0 unless it runs */
	void (*done)(struct survey *survey);
};

void survey_start(struct survey *survey, u32 uid,
		  void (*done)(struct survey *survey));
void survey_stop(struct survey *survey);
/* Ends those that wait for nobody any more. */
void surveys_check(void);
void flow_informed(struct flow *flow, const struct ina_info *info,
		   const struct ina_spread_info *spread);

/* fast_links.c */
void fast_links_start(void);
/* Brings XDP to @flow's interfaces, where wanted. If to none, @flow says why. */
bool fast_links_attach(struct flow *flow);
/* Notices that @flow's owner has dropped the fast path, or has it again. */
void fast_links_review(struct flow *flow);
/* The flow's first interface that is on a VLAN, or 0. */
u32 fast_links_vlan(const struct flow *flow);

/* Gives a lease's time to the flows that an earlier inad left in XDP. */
void fast_path_start(void);
/* Returns the descriptor of a new memory, or -1 with the reason in @flow. */
int fast_path_grant(struct flow *flow);
/* Takes back a running flow. @memory is what it shows for it, or -1 if trusted. */
void fast_path_adopt(struct flow *flow, int memory);
/* Follows a change of routes or interfaces. */
void fast_path_update(struct flow *flow);
void fast_path_release(struct flow *flow);
/* 0 unless @fd is a flow's memory. */
u32 fast_path_memory_id(int fd);

/* The owners. */
struct connection;
/* @message is filled up with zeros; @fds has two places, -1 where empty. */
void engine_serve(struct connection *connection, const void *message,
		  const int *fds);
void engine_refuse(int fd, const char *reason);
/* responder.c. Takes over *@udp and leaves -1, or closes @connection. */
void responder_open(struct connection *connection, int *udp);
void module_start(void);
bool module_loaded(void);

#endif /* INAD_FLOW_H */
