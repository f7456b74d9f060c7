/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The XDP programs and their maps, pinned so that they outlive inad. */
#ifndef INA_INAD_XDP_XDP_H
#define INA_INAD_XDP_XDP_H

#include <control/config/config.h>
#include <control/rank/agent_abi.h>

struct xdp {
	bool fast_path, merges; /* what @program does */
	/* Why it does not. */
	char no_fast_path[INA_REASON_BYTES], no_switch[INA_REASON_BYTES];
	int program, copy, reflect;
	int flows, memories, jobs, ports, slots, tenants, counters;
	int arrivals, checks, cpus, frames, bond_slaves, ingress, callee;
};

extern struct xdp xdp;

/* Loads what the config needs, on an earlier inad's maps if they fit. */
void xdp_start(void);
/* A new descriptor of the program for a veth's hook, or a negative errno. */
int xdp_entry(u32 ifindex);

/*
 * Deletes an entry of a map of maps at time @at or soon after. Each deletion
 * waits for RCU, so they are spread out. xdp_keep() calls it off.
 */
void xdp_discard(int map, const void *key, size_t size, u64 at);
void xdp_keep(int map, const void *key, size_t size);
/* Whether flows of an earlier inad may still come back for their entries. */
bool xdp_awaits_flows(void);

u32 xdp_memory_id(int fd);

#endif /* INA_INAD_XDP_XDP_H */
