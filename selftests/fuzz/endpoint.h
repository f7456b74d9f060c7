/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A driver for the core's switch. Like inad's, it sends only after the core has
 * returned. It fails if a packet or a slot is held that should not be.
 */
#ifndef INA_FUZZ_ENDPOINT_H
#define INA_FUZZ_ENDPOINT_H

#include <core/switch/worker.h>

#include "fuzz.h"

#define ENDPOINT_SLOTS_MAX 4
#define ENDPOINT_TRACES_PER_SLOT 2
#define ENDPOINT_TENANTS 2

extern struct endpoint_tables {
	struct ina_slot slot[ENDPOINT_SLOTS_MAX];
	struct ina_held *held[ENDPOINT_SLOTS_MAX];
	struct ina_trace trace[ENDPOINT_SLOTS_MAX * ENDPOINT_TRACES_PER_SLOT];
	struct ina_kept kept[ENDPOINT_SLOTS_MAX * ENDPOINT_TRACES_PER_SLOT];
} endpoint_tables;

/* The target defines these. @neighbour may be INA_SENDER. */
struct ina_served_job *endpoint_find(u64 token);
void endpoint_sent(struct ina_served_job *job, int neighbour,
		   const struct ina_packet *packet, u32 size);

/* Starts the switch afresh, with room to hold so many @packets. */
void endpoint_start(u32 slots, u32 packets);
void endpoint_input(struct ina_packet *packet, u32 size, bool ce, u64 now);

#endif /* INA_FUZZ_ENDPOINT_H */
