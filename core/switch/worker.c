// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sets up a switch, and scans all its slots. */
#include <core/switch/worker.h>

size_t ina_switch_bytes(u32 slots, u32 traces_per_slot)
{
	size_t per_trace = sizeof(struct ina_trace) + sizeof(struct ina_kept);

	return slots * (sizeof(struct ina_slot) + sizeof(struct ina_held *) +
			traces_per_slot * per_trace);
}

void ina_switch_init(struct ina_switch *sw, const struct ina_switch_ops *ops,
		     void *memory, u32 slots, u32 traces_per_slot,
		     struct ina_tenants *tenants)
{
	size_t traces = (size_t)slots * traces_per_slot;

	sw->ops = ops;
	sw->slot = memory;
	sw->trace = (void *)(sw->slot + slots);
	sw->kept = (void *)(sw->trace + traces);
	sw->held = (void *)(sw->kept + traces);
	sw->tenants = tenants;
	sw->slots = slots;
	sw->traces_per_slot = traces_per_slot;
}

void ina_switch_flush_job(struct ina_switch *sw, u64 token)
{
	for (u32 i = 0; i < sw->slots; i++)
		if (sw->slot[i].hdr.type && sw->slot[i].hdr.token == token)
			ina_switch_flush(sw, &sw->slot[i], 0);
}

u32 ina_switch_slots_in_use(const struct ina_switch *sw, u64 now)
{
	u32 used = 0;

	for (u32 i = 0; i < sw->slots; i++)
		used += ina_slot_is_live(&sw->slot[i], now);
	return used;
}

void ina_switch_sweep(struct ina_switch *sw, u64 now)
{
	if (now - sw->swept_at < INA_SLOT_AGE)
		return;
	sw->swept_at = now;
	for (u32 i = 0; i < sw->slots; i++) {
		struct ina_slot *slot = &sw->slot[i];

		if (slot->hdr.type && !ina_slot_is_live(slot, now)) {
			sw->count.evictions++;
			ina_switch_flush(sw, slot, 0);
		}
	}
}
