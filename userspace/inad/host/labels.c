// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The groups that a host's config puts its ranks in, which fix the order of a
 * float sum. Nothing here looks at which switches are alive, nor at what a
 * name resolves to.
 */
#include <sodium.h>

#include <core/owner/spread/spread.h>

#include "flow.h"
#include "labels.h"

static void label_begin(crypto_generichash_state *state)
{
	crypto_generichash_init(state, NULL, 0, crypto_generichash_BYTES_MIN);
}

static void label_add_ip(crypto_generichash_state *state,
			 const struct ina_addr *addr)
{
	crypto_generichash_update(state, (const u8 *)addr->ip,
				  sizeof(addr->ip));
}

/* Never 0. A hash collision joins two groups, which only costs some merging. */
static u32 label_end(crypto_generichash_state *state)
{
	u32 hash[crypto_generichash_BYTES_MIN / sizeof(u32)];

	crypto_generichash_final(state, (u8 *)hash, sizeof(hash));
	return *hash ?: 1;
}

/* The label of the in-path endpoints, those without a capacity; 0 if there is none. */
static u32 label_in_path(int family)
{
	crypto_generichash_state state;
	u32 count = 0;

	label_begin(&state);
	for (u32 i = 0; i < config.host.endpoints; i++) {
		const struct config_endpoint *each = &config.host.endpoint[i];

		if (each->named || each->capacity != INA_CAPACITY_IN_PATH ||
		    ina_addr_family(&each->addr) != family)
			continue;
		label_add_ip(&state, &each->addr);
		count++;
	}
	for (u32 i = 0; i < config.host.names; i++) {
		const struct config_name *each = &config.host.name[i];

		if (each->capacity != INA_CAPACITY_IN_PATH)
			continue;
		crypto_generichash_update(&state, (const u8 *)each->text,
					  strlen(each->text) + 1);
		count++;
	}
	return count ? label_end(&state) : 0;
}

struct ina_labels flow_labels(const struct flow *flow)
{
	int family = ina_addr_family(&flow->local);
	u32 in_path = label_in_path(family), level = 0;
	struct ina_labels labels = {};
	crypto_generichash_state state;

	if (!in_path)
		return labels;
	for (u32 i = config.host.aboves; i--;) {
		if (ina_addr_family(&config.host.above[i]) != family)
			continue;
		label_begin(&state);
		label_add_ip(&state, &config.host.above[i]);
		labels.of[level++] = label_end(&state);
	}
	labels.of[level] = in_path;
	return labels;
}
