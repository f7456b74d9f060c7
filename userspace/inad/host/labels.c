// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The groups that a host's config puts its ranks in, which fix the order of a
 * float sum. Nothing here looks at which switches are alive.
 */
#include <core/spread.h>

#include "flow.h"

/* Never 0. If two collide, their groups are one, which costs only merging. */
static u32 label_of(const struct ina_addr *addr, u32 count)
{
	u32 hash[crypto_generichash_BYTES_MIN / sizeof(u32)];
	crypto_generichash_state state;

	crypto_generichash_init(&state, NULL, 0, sizeof(hash));
	for (u32 i = 0; i < count; i++)
		crypto_generichash_update(&state, (const u8 *)addr[i].ip,
					  sizeof(addr[i].ip));
	crypto_generichash_final(&state, (u8 *)hash, sizeof(hash));
	return *hash ?: 1;
}

struct ina_labels flow_labels(const struct flow *flow)
{
	struct ina_addr in_path[INA_ENDPOINTS_MAX];
	int family = addr_family(&flow->local);
	struct ina_labels labels = {};
	u32 count = 0, level = 0;

	for (u32 i = 0; i < config.host.endpoints; i++) {
		const struct config_endpoint *each = &config.host.endpoint[i];

		if (each->capacity == INA_CAPACITY_IN_PATH &&
		    addr_family(&each->addr) == family)
			in_path[count++] = each->addr;
	}
	if (!count)
		return labels;
	for (u32 i = config.host.aboves; i--;)
		if (addr_family(&config.host.above[i]) == family)
			labels.of[level++] = label_of(&config.host.above[i], 1);
	labels.of[level] = label_of(in_path, count);
	return labels;
}
