/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family of docs/netlink/ina.yaml. */
#ifndef INA_KMOD_NETLINK_H
#define INA_KMOD_NETLINK_H

#include <net/genetlink.h>

#include "internal.h"

#define ina_refuse(info, attr, text)                             \
	({                                                       \
		NL_SET_ERR_MSG_ATTR((info)->extack, attr, text); \
		-EINVAL;                                         \
	})

/* The types that an attribute set gives to the parts of struct ina_settings. */
struct ina_settings_types {
	u16 endpoints, route, capacities, by_reducer, origin, reducers, tunable;
	u16 back; /* 0 for a job, whose ranks each have their own */
};

extern struct genl_family ina_genl;
extern const struct nla_policy ina_tunable_policy[INA_A_TUNABLE_MAX + 1];
extern const struct nla_policy ina_tenancy_policy[INA_A_TENANCY_MAX + 1];

bool ina_netlink_admin(const struct sk_buff *request);
bool ina_netlink_shows(const struct sk_buff *request, kuid_t uid);

int ina_settings_parse(struct ina_settings *settings,
		       const struct ina_settings_types *types,
		       struct genl_info *info);
int ina_settings_check(const struct ina_settings *settings,
		       const struct ina_tunables *tune, u32 size,
		       struct genl_info *info);
int ina_settings_put(struct sk_buff *skb,
		     const struct ina_settings_types *types,
		     const struct ina_routes *routes, unsigned long tuned,
		     struct ina_tunables tune);

void ina_tenancy_change(struct ina_tenancy_attrs *tenancy,
			const struct nlattr *nest);
int ina_tenancy_put(struct sk_buff *skb, int nest_type,
		    const struct ina_tenancy_attrs *tenancy);

int ina_flow_get_doit(struct sk_buff *request, struct genl_info *info);
int ina_flow_get_start(struct netlink_callback *cb);
int ina_flow_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int ina_flow_set_doit(struct sk_buff *request, struct genl_info *info);

int ina_job_new_doit(struct sk_buff *request, struct genl_info *info);
int ina_job_get_doit(struct sk_buff *request, struct genl_info *info);
int ina_job_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int ina_job_set_doit(struct sk_buff *request, struct genl_info *info);
int ina_job_del_doit(struct sk_buff *request, struct genl_info *info);

#endif /* INA_KMOD_NETLINK_H */
