// SPDX-License-Identifier: GPL-2.0
/*
 * A job's tenancy. The module enforces the highest priority itself, and keeps
 * weight and quota for inad, which tells the switches.
 */
#include <linux/nospec.h>

#include "netlink.h"

#include <core/switch/switch.h>

/* NLA_POLICY_RANGE() holds only 16 bits. Before 6.7 this cannot be const. */
static struct netlink_range_validation ina_quota_range __ro_after_init = {
	.max = INA_SLOTS_MAX,
};

const struct nla_policy ina_tenancy_policy[] = {
	[INA_A_TENANCY_WEIGHT] = NLA_POLICY_RANGE(NLA_U32, 1, INA_WEIGHT_MAX),
	[INA_A_TENANCY_QUOTA] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &ina_quota_range),
	[INA_A_TENANCY_PRIORITY_MAX] = NLA_POLICY_MAX(NLA_U32, U8_MAX),
	[INA_A_TENANCY_RESET] = { .type = NLA_FLAG },
};

/* @nest has passed ina_tenancy_policy, or is NULL. */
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

/* Lowers the priority of the last @count messages posted. */
void ina_tenancy_cap(struct ina_sock *isk, u32 count)
{
	u32 most = isk->tenancy.value[INA_A_TENANCY_PRIORITY_MAX];
	struct ina_flow *flow = &isk->host->memory->flow;

	lockdep_assert_held(&isk->lock);
	if (!(isk->tenancy.given & BIT(INA_A_TENANCY_PRIORITY_MAX)))
		return;
	for (; count; count--) {
		struct ina_posted *message =
			ina_wrap(flow->message, flow->messages_posted - count);

		message->priority = min_t(u32, message->priority, most);
	}
}
