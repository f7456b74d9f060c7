/* SPDX-License-Identifier: GPL-2.0 */
/* The nested attribute for a job's weight, quota and highest priority. */
#ifndef INA_KMOD_NETLINK_TENANCY_H
#define INA_KMOD_NETLINK_TENANCY_H

#include <net/netlink.h>

#include "settings.h"

/* Applies @nest, which has passed the spec's policy or is NULL. */
void ina_tenancy_change(struct ina_tenancy_attrs *tenancy,
			const struct nlattr *nest);

/* Adds the attributes that were given to a reply, if any. Returns 0 or -EMSGSIZE. */
int ina_tenancy_put(struct sk_buff *skb, int nest_type,
		    const struct ina_tenancy_attrs *tenancy);

#endif /* INA_KMOD_NETLINK_TENANCY_H */
