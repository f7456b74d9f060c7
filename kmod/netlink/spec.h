/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* clang-format off */
/* Do not edit directly, auto-generated from: */
/*	docs/netlink/ina.yaml */
/* YNL-GEN kernel header */

#ifndef _LINUX_INA_GEN_H
#define _LINUX_INA_GEN_H

#include <net/netlink.h>
#include <net/genetlink.h>

#include <uapi/linux/ina_netlink.h>

/* Common nested types */
extern const struct nla_policy ina_tenancy_nl_policy[INA_A_TENANCY_RESET + 1];
extern const struct nla_policy ina_tunable_nl_policy[INA_A_TUNABLE_VALUE + 1];

extern const struct nla_policy ina_flow_get_nl_policy[INA_A_FLOW_ID + 1];

extern const struct nla_policy ina_flow_set_nl_policy[INA_A_FLOW_GROUPS + 1];

extern const struct nla_policy ina_job_new_nl_policy[INA_A_JOB_DEDICATED + 1];

extern const struct nla_policy ina_job_get_nl_policy[INA_A_JOB_ID + 1];

extern const struct nla_policy ina_job_set_nl_policy[INA_A_JOB_REDUCERS + 1];

extern const struct nla_policy ina_job_del_nl_policy[INA_A_JOB_ID + 1];

/* Ops table for ina */
extern const struct genl_ops ina_nl_ops[6];

int ina_nl_flow_get_doit(struct sk_buff *skb, struct genl_info *info);
int ina_nl_flow_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int ina_nl_flow_set_doit(struct sk_buff *skb, struct genl_info *info);
int ina_nl_job_new_doit(struct sk_buff *skb, struct genl_info *info);
int ina_nl_job_get_doit(struct sk_buff *skb, struct genl_info *info);
int ina_nl_job_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int ina_nl_job_set_doit(struct sk_buff *skb, struct genl_info *info);
int ina_nl_job_del_doit(struct sk_buff *skb, struct genl_info *info);

enum {
	INA_NLGRP_FLOWS,
	INA_NLGRP_JOBS,
};

#endif /* _LINUX_INA_GEN_H */
