// SPDX-License-Identifier: GPL-2.0
#include <net/genetlink.h>

#include "genl.h"
#include "netlink/spec.h"

static struct genl_family *ina_family __ro_after_init;

int __init ina_genl_register(struct genl_family *family)
{
	ina_family = family;
	return genl_register_family(family);
}

void *ina_genl_put(struct sk_buff *skb, u32 portid, u32 seq, int flags,
		   u8 command)
{
	return genlmsg_put(skb, portid, seq, ina_family, flags, command);
}

bool ina_netlink_listened(struct net *net)
{
	return genl_has_listeners(ina_family, net, INA_NLGRP_FLOWS);
}

void ina_netlink_notify(struct net *net, u8 command, u32 id,
			const struct ina_info *info)
{
	size_t size =
		nla_total_size(sizeof(id)) + nla_total_size(sizeof(*info));
	bool flow = command == INA_CMD_FLOW_NEW_NTF ||
		    command == INA_CMD_FLOW_DEL_NTF;
	u32 group = flow ? INA_NLGRP_FLOWS : INA_NLGRP_JOBS;
	struct sk_buff *skb;
	void *header;

	skb = genlmsg_new(size, GFP_KERNEL);
	header = skb ? genlmsg_put(skb, 0, 0, ina_family, 0, command) : NULL;
	if (!header ||
	    nla_put_u32(skb, flow ? INA_A_FLOW_ID : INA_A_JOB_ID, id) ||
	    (info && nla_put(skb, INA_A_FLOW_INFO, sizeof(*info), info))) {
		nlmsg_free(skb);
		genl_set_err(ina_family, net, 0, group, -ENOBUFS);
		return;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast_netns(ina_family, net, skb, 0, group, GFP_KERNEL);
}
