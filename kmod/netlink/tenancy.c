// SPDX-License-Identifier: GPL-2.0
/*
 * A job's tenancy. The module enforces the highest priority itself, and keeps
 * weight and quota for inad, which tells the switches.
 */
#include <linux/nospec.h>

#include "settings.h"
#include "tenancy.h"

void ina_tenancy_change(struct ina_tenancy_attrs *tenancy,
			const struct nlattr *nest)
{
	const struct nlattr *attr;
	int left;

	if (!nest)
		return;
	if (nla_find_nested(nest, INA_A_TENANCY_RESET))
		tenancy->given = 0;
	nla_for_each_nested(attr, nest, left) {
		int type = nla_type(attr);

		if (type == INA_A_TENANCY_RESET || type > INA_A_TENANCY_MAX)
			continue;
		type = array_index_nospec(type, INA_A_TENANCY_MAX + 1);
		tenancy->given |= BIT(type);
		tenancy->value[type] = nla_get_u32(attr);
	}
}

int ina_tenancy_put(struct sk_buff *skb, int nest_type,
		    const struct ina_tenancy_attrs *tenancy)
{
	struct nlattr *nest;
	unsigned int type;

	if (!tenancy->given)
		return 0;
	nest = nla_nest_start(skb, nest_type);
	if (!nest)
		return -EMSGSIZE;
	for_each_set_bit(type, &tenancy->given, ARRAY_SIZE(tenancy->value))
		if (nla_put_u32(skb, type, tenancy->value[type]))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}
