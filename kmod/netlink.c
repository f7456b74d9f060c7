// SPDX-License-Identifier: GPL-2.0
/* The family's policies, operations and notifications. */
#include <linux/module.h>

#include "netlink.h"

#define INA_POLICY_ENDPOINTS \
	NLA_POLICY_MAX(NLA_BINARY, INA_ENDPOINTS_MAX * sizeof(struct ina_addr))
#define INA_POLICY_CAPACITIES \
	NLA_POLICY_MAX(NLA_BINARY, INA_ENDPOINTS_MAX * sizeof(u32))
#define INA_POLICY_REASON { .type = NLA_NUL_STRING, .len = INA_REASON_BYTES - 1 }

enum {
	INA_GROUP_FLOWS,
	INA_GROUP_JOBS
};

const struct nla_policy ina_tunable_policy[] = {
	[INA_A_TUNABLE_NAME] = { .type = NLA_NUL_STRING, .len = 31 },
	[INA_A_TUNABLE_VALUE] = { .type = NLA_U32 },
};

static const struct nla_policy ina_flow_id_policy[] = {
	[INA_A_FLOW_ID] = { .type = NLA_U32 },
};

static const struct nla_policy ina_flow_set_policy[] = {
	[INA_A_FLOW_ID] = { .type = NLA_U32 },
	[INA_A_FLOW_MEMORY] = { .type = NLA_U64 },
	[INA_A_FLOW_ENDPOINTS] = INA_POLICY_ENDPOINTS,
	[INA_A_FLOW_ROUTE] = NLA_POLICY_EXACT_LEN(INA_COLUMNS_MAX),
	[INA_A_FLOW_CAPACITIES] = INA_POLICY_CAPACITIES,
	[INA_A_FLOW_NO_FAST_PATH] = INA_POLICY_REASON,
	[INA_A_FLOW_NO_SWITCH] = INA_POLICY_REASON,
	[INA_A_FLOW_TUNABLE] = NLA_POLICY_NESTED(ina_tunable_policy),
	[INA_A_FLOW_BY_REDUCER] = { .type = NLA_FLAG },
	[INA_A_FLOW_ORIGIN] = NLA_POLICY_MAX(NLA_U32, INA_ORIGIN_DAEMON),
	[INA_A_FLOW_REDUCERS] = NLA_POLICY_EXACT_LEN(INA_COLUMNS_MAX),
	[INA_A_FLOW_BACK] = NLA_POLICY_EXACT_LEN(INA_RANKS_MAX),
	[INA_A_FLOW_LABELS] = NLA_POLICY_EXACT_LEN(sizeof(struct ina_labels)),
	[INA_A_FLOW_GROUPS] = NLA_POLICY_EXACT_LEN(sizeof(struct ina_layout)),
};

static const struct nla_policy ina_job_id_policy[] = {
	[INA_A_JOB_ID] = { .type = NLA_U32 },
};

static const struct nla_policy ina_job_new_policy[] = {
	[INA_A_JOB_ID] = { .type = NLA_U32 },
	[INA_A_JOB_SIZE] = NLA_POLICY_RANGE(NLA_U32, 1, INA_RANKS_MAX),
	[INA_A_JOB_KEY] = NLA_POLICY_EXACT_LEN(INA_KEY_BYTES),
	[INA_A_JOB_ROOT] = NLA_POLICY_EXACT_LEN(sizeof(struct ina_addr)),
	[INA_A_JOB_UID] = { .type = NLA_U32 },
	[INA_A_JOB_MTU] = { .type = NLA_U32 },
	[INA_A_JOB_DEDICATED] = { .type = NLA_U32 },
	[INA_A_JOB_TENANCY] = NLA_POLICY_NESTED(ina_tenancy_policy),
};

static const struct nla_policy ina_job_set_policy[] = {
	[INA_A_JOB_ID] = { .type = NLA_U32 },
	[INA_A_JOB_UID] = { .type = NLA_U32 },
	[INA_A_JOB_ENDPOINTS] = INA_POLICY_ENDPOINTS,
	[INA_A_JOB_ROUTE] = NLA_POLICY_EXACT_LEN(INA_COLUMNS_MAX),
	[INA_A_JOB_CAPACITIES] = INA_POLICY_CAPACITIES,
	[INA_A_JOB_BY_REDUCER] = { .type = NLA_FLAG },
	[INA_A_JOB_ORIGIN] = NLA_POLICY_MAX(NLA_U32, INA_ORIGIN_DAEMON),
	[INA_A_JOB_REDUCERS] = NLA_POLICY_EXACT_LEN(INA_COLUMNS_MAX),
	[INA_A_JOB_TUNABLE] = NLA_POLICY_NESTED(ina_tunable_policy),
	[INA_A_JOB_TENANCY] = NLA_POLICY_NESTED(ina_tenancy_policy),
};

#define INA_POLICY(table) .policy = (table), .maxattr = ARRAY_SIZE(table) - 1

static const struct genl_ops ina_genl_ops[] = {
	{
		.cmd = INA_CMD_FLOW_GET,
		.doit = ina_flow_get_doit,
		.start = ina_flow_get_start,
		.dumpit = ina_flow_get_dumpit,
		INA_POLICY(ina_flow_id_policy),
	},
	{
		.cmd = INA_CMD_FLOW_SET,
		.doit = ina_flow_set_doit,
		.flags = GENL_ADMIN_PERM,
		INA_POLICY(ina_flow_set_policy),
	},
	{
		.cmd = INA_CMD_JOB_NEW,
		.doit = ina_job_new_doit,
		.flags = GENL_ADMIN_PERM,
		INA_POLICY(ina_job_new_policy),
	},
	{
		.cmd = INA_CMD_JOB_GET,
		.doit = ina_job_get_doit,
		.dumpit = ina_job_get_dumpit,
		INA_POLICY(ina_job_id_policy),
	},
	{
		.cmd = INA_CMD_JOB_SET,
		.doit = ina_job_set_doit,
		.flags = GENL_ADMIN_PERM,
		INA_POLICY(ina_job_set_policy),
	},
	{
		.cmd = INA_CMD_JOB_DEL,
		.doit = ina_job_del_doit,
		.flags = GENL_ADMIN_PERM,
		INA_POLICY(ina_job_id_policy),
	},
};

/* A listener makes every user's flows wait for it, so it needs privilege. */
static const struct genl_multicast_group ina_genl_groups[] = {
	[INA_GROUP_FLOWS] = { .name = INA_MCGRP_FLOWS,
			      .flags = GENL_MCAST_CAP_NET_ADMIN },
	[INA_GROUP_JOBS] = { .name = INA_MCGRP_JOBS },
};

struct genl_family ina_genl __ro_after_init = {
	.name = INA_FAMILY_NAME,
	.version = INA_FAMILY_VERSION,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = ina_genl_ops,
	.n_ops = ARRAY_SIZE(ina_genl_ops),
	.mcgrps = ina_genl_groups,
	.n_mcgrps = ARRAY_SIZE(ina_genl_groups),
};

bool ina_netlink_admin(const struct sk_buff *request)
{
	return netlink_net_capable(request, CAP_NET_ADMIN);
}

/*
 * As in netlink_capable(): a bare write() may be that of a set-uid program to
 * a socket that somebody else has opened, and will read.
 */
static bool ina_netlink_is_from(const struct sk_buff *request, kuid_t uid)
{
	const struct netlink_skb_parms *parms = &NETLINK_CB(request);

	return uid_eq(uid, current_euid()) &&
	       (parms->flags & NETLINK_SKB_DST ||
		uid_eq(uid, parms->sk->sk_socket->file->f_cred->euid));
}

/* Whether the sender of @request may see what belongs to @uid. */
bool ina_netlink_shows(const struct sk_buff *request, kuid_t uid)
{
	return ina_netlink_is_from(request, uid) || ina_netlink_admin(request);
}

bool ina_netlink_listened(struct net *net)
{
	return genl_has_listeners(&ina_genl, net, INA_GROUP_FLOWS);
}

void ina_netlink_notify(struct net *net, u8 command, u32 id,
			const struct ina_info *info)
{
	size_t size =
		nla_total_size(sizeof(id)) + nla_total_size(sizeof(*info));
	bool flow = command == INA_CMD_FLOW_NEW_NTF ||
		    command == INA_CMD_FLOW_DEL_NTF;
	u32 group = flow ? INA_GROUP_FLOWS : INA_GROUP_JOBS;
	struct sk_buff *skb;
	void *header;

	skb = genlmsg_new(size, GFP_KERNEL);
	header = skb ? genlmsg_put(skb, 0, 0, &ina_genl, 0, command) : NULL;
	if (!header ||
	    nla_put_u32(skb, flow ? INA_A_FLOW_ID : INA_A_JOB_ID, id) ||
	    (info && nla_put(skb, INA_A_FLOW_INFO, sizeof(*info), info))) {
		nlmsg_free(skb);
		genl_set_err(&ina_genl, net, 0, group, -ENOBUFS);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast_netns(&ina_genl, net, skb, 0, group, GFP_KERNEL);
}

int __init ina_netlink_init(void)
{
	return genl_register_family(&ina_genl);
}

void ina_netlink_exit(void)
{
	genl_unregister_family(&ina_genl);
}
