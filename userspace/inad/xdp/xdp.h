/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The XDP programs and their maps, pinned so that they outlive inad. */
#ifndef INAD_XDP_H
#define INAD_XDP_H

#include <control/rank/agent_abi.h>

#include "control/config/config.h"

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

/* Why nothing is pinned, or "". */
extern char state_unpinned[INA_REASON_BYTES];

/* Takes state_dir for this process alone. -EBUSY if another inad has it. */
int state_open(bool create);
/* Where @name is pinned, until the next call. NULL if nothing is. */
const char *state_path(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* inad can fill its own maps again, but not the one that holds flows' memories. */
enum state_part {
	STATE_OWN_MAPS,
	STATE_MEMORIES
};

/* Unpins @part unless it is marked @layout, then marks it. True if it stayed. */
bool state_adopt(enum state_part part, const char *layout);
/* Unpins @part. Programs that are attached go on using it. */
void state_remove_maps(enum state_part part);
/* Calls @each with the rest of each name that begins with @prefix. */
void state_each(const char *prefix, void (*each)(const char *rest));
/* Detaches and unpins everything. */
void state_clear(void);

#endif /* INAD_XDP_H */
