/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sending generic netlink messages. This lies below both flow/, which notifies,
 * and netlink/, which handles requests.
 */
#ifndef INA_KMOD_GENL_H
#define INA_KMOD_GENL_H

#include <linux/ina.h>
#include <net/genetlink.h>

/**
 * ina_genl_register() - register the family that all messages are then sent for
 * @family: lasts as long as the module
 *
 * Context: at loading.
 * Return: 0 or a negative errno.
 */
int ina_genl_register(struct genl_family *family);

/**
 * ina_genl_put() - begin a message, as genlmsg_put() does
 * @skb: gets the header
 * @portid: of the request
 * @seq: of the request
 * @flags: NLM_F_MULTI in a dump, else 0
 * @command: an INA_CMD_
 *
 * Return: the header, or NULL if there is no room.
 */
void *ina_genl_put(struct sk_buff *skb, u32 portid, u32 seq, int flags,
		   u8 command);

/**
 * ina_netlink_listened() - whether anyone, normally inad, listens for new flows
 * @net: the network namespace
 *
 * Context: any.
 * Return: true if the group flows has a member.
 */
bool ina_netlink_listened(struct net *net);

/**
 * ina_netlink_notify() - multicast that a flow or a job has come or gone
 * @net: its network namespace
 * @command: an INA_CMD_*_NTF, which picks the group
 * @id: of the flow or the job
 * @info: an ended flow's counters, or NULL
 *
 * Context: may sleep. Without memory, listeners get ENOBUFS.
 */
void ina_netlink_notify(struct net *net, u8 command, u32 id,
			const struct ina_info *info);

#endif /* INA_KMOD_GENL_H */
