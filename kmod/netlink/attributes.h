/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The attributes that flows and jobs have in common: routes, reducers and
 * tunables.
 */
#ifndef INA_KMOD_NETLINK_ATTRIBUTES_H
#define INA_KMOD_NETLINK_ATTRIBUTES_H

#include <net/genetlink.h>

#include "settings.h"

/* The types that an attribute set gives to the parts of struct ina_settings. */
struct ina_settings_types {
	u16 endpoints, route, capacities, by_reducer, origin, reducers, tunable;
	u16 back; /* 0 for a job, whose ranks each have their own */
};

/* Fills @settings from a request. Returns 0, or a negative errno with an extack. */
int ina_settings_parse(struct ina_settings *settings,
		       const struct ina_settings_types *types,
		       struct genl_info *info);

/*
 * Checks @settings against the tunables and the @size of a flow or job. Returns
 * as ina_settings_parse().
 */
int ina_settings_check(const struct ina_settings *settings,
		       const struct ina_tunables *tune, u32 size,
		       struct genl_info *info);

/*
 * Adds @routes to a reply, and the tunables that have a bit in @tuned. Returns 0
 * or -EMSGSIZE.
 */
int ina_settings_put(struct sk_buff *skb,
		     const struct ina_settings_types *types,
		     const struct ina_routes *routes, unsigned long tuned,
		     struct ina_tunables tune);

#endif /* INA_KMOD_NETLINK_ATTRIBUTES_H */
