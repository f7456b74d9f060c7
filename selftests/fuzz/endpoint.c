// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/switch/endpoint.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "endpoint.h"

/* So few that a result is soon overwritten. */
#define RESULTS 3
#define OUTBOX_MAX (2 * INA_RANKS_MAX)

struct endpoint_tables endpoint_tables;

static struct ina_switch sw;
static struct ina_tenants tenants;
static struct ina_packet results[RESULTS];
static struct ina_held *released;
static struct outgoing {
	struct ina_served_job *job;
	int neighbour;
	const struct ina_packet *packet;
	u32 size, check;
} outbox[OUTBOX_MAX];
static u32 room, result_count, outgoing;

static struct ina_served_job *find(struct ina_switch *unused, u64 token)
{
	return endpoint_find(token);
}

static void queue(struct ina_switch *unused, struct ina_served_job *job,
		  int neighbour, const struct ina_packet *packet, u32 size)
{
	MUST(outgoing < OUTBOX_MAX);
	outbox[outgoing++] = (struct outgoing){ job, neighbour, packet, size,
						packet->hdr.check };
}

/* The copy has just its size, so that ASan sees a read past the end. */
static struct ina_held *hold(struct ina_switch *unused,
			     const struct ina_packet *packet, u32 size)
{
	struct ina_held *held = calloc(1, sizeof(*held));

	MUST(held && sw.room);
	sw.room--;
	held->packet = memcpy(malloc(size), packet, size);
	return held;
}

static void release(struct ina_switch *unused, struct ina_held *held)
{
	held->next = released;
	released = held;
}

static struct ina_packet *new_result(struct ina_switch *unused,
				     struct ina_served_job *job, u32 size)
{
	MUST(size <= sizeof(*results));
	return &results[result_count++ % RESULTS];
}

static void send_result(struct ina_switch *unused, struct ina_served_job *job,
			const struct ina_ranks *neighbours,
			const struct ina_packet *packet, u32 size)
{
	struct ina_ranks left = *neighbours;

	while (!ina_ranks_empty(&left))
		queue(&sw, job, ina_ranks_pop(&left), packet, size);
}

static void flush(void)
{
	for (const struct outgoing *out = outbox; out < outbox + outgoing;
	     out++) {
		MUST(out->packet->hdr.check == out->check &&
		     ina_packet_intact(out->packet, out->size));
		endpoint_sent(out->job, out->neighbour, out->packet, out->size);
	}
	outgoing = 0;
	while (released) {
		struct ina_held *held = released;

		released = held->next;
		free(held->packet);
		free(held);
		sw.room++;
	}
}

/* Integers are held as one sum, and floats as they came. Returns how many. */
static u32 check_slot(const struct ina_slot *slot)
{
	struct ina_ranks ranks = {};
	u32 count = 0;

	for (const struct ina_held *held = *ina_switch_held(&sw, slot); held;
	     held = held->next) {
		MUST(!ina_ranks_overlap(&ranks, &held->packet->hdr.ranks));
		ina_ranks_join(&ranks, &held->packet->hdr.ranks);
		count++;
	}
	if (slot->hdr.type && ina_is_ordered(slot->hdr.desc))
		MUST(!memcmp(&ranks, &slot->hdr.ranks, sizeof(ranks)));
	else
		MUST(count == !!slot->hdr.type);
	return count;
}

static void check_held(void)
{
	u32 slots[ENDPOINT_TENANTS] = {}, packets = 0;

	for (const struct ina_slot *slot = sw.slot; slot < sw.slot + sw.slots;
	     slot++) {
		packets += check_slot(slot);
		if (slot->hdr.type)
			slots[endpoint_find(slot->hdr.token)->tables.tenant]++;
	}
	MUST(sw.room + packets == room);
	for (u32 i = 0; i < ENDPOINT_TENANTS; i++)
		MUST(tenants.of[i].held == slots[i]);
}

void endpoint_input(struct ina_packet *packet, u32 size, bool ce, u64 now)
{
	ASAN_POISON_MEMORY_REGION((u8 *)packet + size, sizeof(*packet) - size);
	ina_switch_input(&sw, packet, size, ce, now);
	flush();
	ASAN_UNPOISON_MEMORY_REGION(packet, sizeof(*packet));
	check_held();
}

void endpoint_start(u32 slots, u32 packets)
{
	static const struct ina_switch_ops ops = {
		.find = find,
		.send = queue,
		.hold = hold,
		.release = release,
		.new_result = new_result,
		.send_result = send_result,
	};

	for (u32 i = 0; i < sw.slots; i++)
		ina_switch_release(&sw, &sw.slot[i]);
	flush();
	memset(&endpoint_tables, 0, sizeof(endpoint_tables));
	memset(tenants.of, 0, ENDPOINT_TENANTS * sizeof(*tenants.of));
	tenants.busy_until = 0;
	result_count = 0;
	room = packets;
	sw = (struct ina_switch){ .ops = &ops,
				  .slot = endpoint_tables.slot,
				  .held = endpoint_tables.held,
				  .trace = endpoint_tables.trace,
				  .kept = endpoint_tables.kept,
				  .tenants = &tenants,
				  .slots = slots,
				  .traces_per_slot = ENDPOINT_TRACES_PER_SLOT,
				  .room = packets };
}
