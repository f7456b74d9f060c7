/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * control/rank is the part of control that libina links too, and so needs only
 * libc. It has the messages between a rank and inad (this header) and those of
 * joins (join_abi.h), the tunables by name, the user's key file, and
 * INA_ENDPOINTS. Nothing in it takes a lock. May use: core, util.
 *
 * libina's engine has one SOCK_SEQPACKET connection to inad for each flow, for
 * as long as the flow lives:
 *
 *	engine: FLOW		once the ranks have agreed
 *	inad:   GRANT		at once, and again when a switch's answer changes
 *	inad:   ROUTES, TUNE, ASK	at any time after
 *	engine: INFO		for each ASK, and once more when the flow ends
 *
 * If inad goes away, the engine carries on as it is, connects again when it can
 * and repeats FLOW. Each side ignores a type that it does not know, and takes
 * what is missing at a message's end as zeros.
 *
 * A process has a further connection for its responder
 * (lib/members/responder.h). These messages are only their type:
 *
 *	libina: RESPOND		with a UDP socket, on which inad is to bounce probes
 *	inad:   RESPOND		confirms that
 *	libina: RESPOND_END	it is no longer needed, though the process goes on
 *
 * FLOW and GRANT carry their version, and a side that sees another reads no
 * more. So every version keeps GRANT as it is, and FLOW up to its @version.
 */
#ifndef INA_CONTROL_RANK_AGENT_ABI_H
#define INA_CONTROL_RANK_AGENT_ABI_H

#include <linux/ina_wire.h>

#define INA_AGENT_PATH "/run/ina/inad.sock"
#define INA_AGENT_VARIABLE "INA_AGENT"
#define INA_AGENT_VERSION 2
#define INA_REASON_BYTES 128

/* Types from INA_AGENT_OPERATOR on are not the engine's. */
enum ina_agent_type {
	INA_AGENT_FLOW = 1,
	INA_AGENT_GRANT,
	INA_AGENT_ROUTES,
	INA_AGENT_TUNE,
	INA_AGENT_ASK,
	INA_AGENT_INFO,
	INA_AGENT_RESPOND,
	INA_AGENT_RESPOND_END,
	INA_AGENT_OPERATOR = 64,
};

/* The flow runs already, and takes no new memory. */
#define INA_AGENT_RUNNING 0x01
/* Give it the fast path also where the config says "auto". */
#define INA_AGENT_WANTS_FAST_PATH 0x02

/*
 * Comes with the flow's UDP socket, which proves its port and namespace, and,
 * if it was granted one before, with its memory.
 */
struct ina_agent_flow {
	__u32 type;
	__u16 flags;
	__u16 version; /* 0 stands for 1 */
	__u32 layout; /* INA_FLOW_LAYOUT */
	__u32 job;
	__u32 rank;
	__u32 node; /* 1 + the NUMA node for its memory; 0: any */
	struct ina_params params;
	struct ina_addr local;
	struct ina_addr peer[INA_RANKS_MAX];
	__u32 dscp; /* the tunable */
};

/* Comes with a zeroed struct ina_memory to map, if the fast path is new. */
struct ina_agent_grant {
	__u32 type;
	/* Why the flow gets no fast path, and no switch endpoint; else empty. */
	char no_fast_path[INA_REASON_BYTES];
	char no_switch[INA_REASON_BYTES];
	__u32 routes_follow;
	__u32 version; /* 0 stands for 1 */
};

struct ina_agent_routes {
	__u32 type;
	__u32 endpoints;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	__u8 route[INA_COLUMNS_MAX]; /* 0: direct; i + 1: endpoint i */
	__u32 by_reducer; /* @route is indexed by reducer, not by column */
	/*
	 * For each rank, the path of results to it, coded as @route. All 0: as
	 * @route.
	 */
	__u8 back[INA_RANKS_MAX];
	/* The groups of the config. Only those of a flow's first routes count. */
	struct ina_labels labels;
	__u32 has_layout; /* a plan gives this rank, as reducer, groups of its own */
	struct ina_layout layout;
	__u32 has_shares; /* they count at rank 0, which tells the others */
	__u8 reducer[INA_COLUMNS_MAX]; /* a rank for each column */
	/*
	 * The job spreads its load by @capacity, and @route is only derived
	 * from that.
	 */
	__u32 by_capacity;
	__u32 capacity[INA_ENDPOINTS_MAX];
};

struct ina_agent_tune {
	__u32 type;
	char name[32], value[32];
};

struct ina_agent_info {
	__u32 type;
	__u32 reserved;
	struct ina_info info;
	struct ina_spread_info spread;
};

#endif /* INA_CONTROL_RANK_AGENT_ABI_H */
