/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * xdp/ loads the XDP programs and attaches them. Links and maps are pinned, so that
 * running jobs outlive inad. Main thread only.
 *
 * xdp.c loads the programs and maps, and state.c manages the pins. interface.c lists
 * the interfaces, monitor.c decides which need XDP, and attach.c attaches it.
 * choice.c has the rule for fast_path = auto.
 *
 * May use: control, xdp, inad/log, inad/net.
 */
#ifndef INA_INAD_XDP_XDP_H
#define INA_INAD_XDP_XDP_H

#include <control/config/config.h>
#include <control/rank/agent_abi.h>

struct xdp {
	bool fast_path, merges; /* the roles that @program has */
	/* Why it lacks each role. */
	char no_fast_path[INA_REASON_BYTES], no_switch[INA_REASON_BYTES];
	int program, copy, reflect;
	int flows, memories, jobs, ports, slots, tenants, counters;
	int arrivals, checks, cpus, frames, bond_slaves, ingress, callee;
};

extern struct xdp xdp;

/**
 * xdp_start() - load the programs that the config needs
 *
 * Reuses an earlier inad's pinned maps if their layout matches. Exits if the config
 * has mode = xdp and loading fails.
 */
void xdp_start(void);

/* Loads the entry program for a veth. Returns its descriptor, or a negative errno. */
int xdp_entry(u32 ifindex);

/**
 * xdp_discard() - schedule the deletion of an entry from a map of maps
 * @map: the outer map
 * @key: of the entry
 * @size: of @key
 * @at: the earliest time
 *
 * Each deletion waits for an RCU grace period, so they are spread over time.
 */
void xdp_discard(int map, const void *key, size_t size, u64 at);

/**
 * xdp_keep() - cancel xdp_discard()
 * @map: the outer map
 * @key: of the entry
 * @size: of @key
 */
void xdp_keep(int map, const void *key, size_t size);

/**
 * xdp_awaits_flows() - check for an earlier inad's flows that may yet reconnect
 *
 * Return: true while their entries are being kept for them.
 */
bool xdp_awaits_flows(void);

/**
 * xdp_memory_id() - identify a flow's shared memory
 * @fd: any descriptor; it may come from a user
 *
 * Return: the id of its BPF map, or 0 if @fd is something else.
 */
u32 xdp_memory_id(int fd);

#endif /* INA_INAD_XDP_XDP_H */
