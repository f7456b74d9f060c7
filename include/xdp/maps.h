/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The maps of the XDP programs in bpf/, as inad fills them.
 *
 * map         type          key                value
 * flows       hash          struct ina_addr    struct ina_fast_flow
 * memories    hash of maps  struct ina_addr    array of one struct ina_memory,
 *                                              INA_MEMORY_FLAGS
 * flow_links  LRU hash      token and address  struct ina_link; the host writes it
 * arrivals    LRU hash      struct ina_join_key struct ina_link; the switch writes it
 * jobs        hash          token              struct ina_fast_job
 * ports       hash of maps  token              devmap of any length; entry i is
 *                                              hop[i]'s device with ina_copy
 * slots       array         index              struct ina_fast_slot
 * traces      array         index              struct ina_trace
 * tenants     array         0                  struct ina_tenants
 * counters    per-CPU array 0                  struct ina_switch_counters
 * frames      per-CPU array 0                  u64: how many were the switch's
 * bond_slaves devmap hash   a device's index   that device with ina_copy
 * checks      LRU hash      a check's session  struct ina_hop, to a join port
 * cpus        cpumap        a CPU              ina_reflect
 * ingress     per-CPU array 0                  u32: ina_entry's device
 * callee      prog array    0                  the program that ina_entry calls
 *
 * An interface runs one of the programs ina_host, ina_switch and ina_both,
 * a veth by way of ina_entry. They pass to the stack whatever they have no entry for.
 *
 * May use: core.
 */
#ifndef INA_XDP_MAPS_H
#define INA_XDP_MAPS_H

#include <core/transfer/flow.h>
#include <core/switch/switch.h>

/* Raise the high byte with any change of a map. A flow's memory has INA_FLOW_LAYOUT. */
#define INA_MAPS_LAYOUT (6U << 24 | (u32)sizeof(struct ina_fast_job))

#define INA_FAST_FLOWS_MAX 1024
#define INA_FAST_JOBS_MAX 1024
#define INA_MEMORY_FLAGS (BPF_F_MMAPABLE | BPF_F_INNER_MAP)

/* The programs' constant "settings", fixed when they are loaded. */
struct ina_fast_settings {
	u32 slots; /* the length of the map of that name */
	u32 traces_per_slot; /* ina_traces_per_slot(slots) */
	__be16 switch_port, join_port;
	u32 switch_dscp;
};

/* The part of a flow that only root may write, keyed by its local address and port. */
struct ina_fast_flow {
	u64 token;
	u32 priority_max;
	u32 payload;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	struct ina_addr peer[INA_RANKS_MAX];
	u32 vlan; /* the one device that may take its frames, or 0 for any */
	u32 dscp;
	u32 largest; /* bytes of the largest message that XDP is for; 0: any */
};

struct ina_fast_slot {
	struct ina_slot slot;
	u64 payload[INA_XDP_PART / 8];
};

struct ina_ip {
	__be32 word[4];
};

/*
 * How to reach an address: back the way its last frame came. A host learns
 * this from its flows' packets, a switch from authentic joins. So
 * neither needs routes, neighbour tables or a bridge's database.
 */
struct ina_link {
	struct ina_ip local; /* the address that the frame was for */
	u32 ifindex;
	u8 remote_mac[6], local_mac[6];
};

/* What XDP reads of a message to the join port; see control/rank/join_abi.h. */
struct ina_fast_join {
	u8 type, status, unread[2];
	u32 cpu;
	u64 token, session;
	u8 rest[112];
	u8 code[32];
};

#define INA_JOIN_REFLECT 0x26
#define INA_JOIN_REFLECTED 0x27
/* A check whose @status is at least this is reflected by inad, not by XDP. */
#define INA_CHECK_BY_SOCKET 2

/* Names one message to the join port, by the start of its authentication code. */
struct ina_join_key {
	struct ina_ip from;
	u8 code[16];
};

struct ina_hop {
	struct ina_addr addr;
	struct ina_link link;
};

/* A job at the XDP switch. Its neighbours are sorted by device index. */
struct ina_fast_job {
	u64 token;
	struct ina_switch_job job;
	struct ina_hop hop[INA_RANKS_MAX];
};

#endif /* INA_XDP_MAPS_H */
