// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <net/sock.h>

#include "request.h"

bool ina_netlink_admin(const struct sk_buff *request)
{
	return netlink_net_capable(request, CAP_NET_ADMIN);
}

/*
 * Whether @uid sent @request. As in netlink_capable(), a plain write() counts
 * only if @uid also opened the socket: a set-uid program can be made to write to
 * one that another user reads.
 */
static bool ina_netlink_is_from(const struct sk_buff *request, kuid_t uid)
{
	const struct netlink_skb_parms *parms = &NETLINK_CB(request);

	return uid_eq(uid, current_euid()) &&
	       (parms->flags & NETLINK_SKB_DST ||
		uid_eq(uid, parms->sk->sk_socket->file->f_cred->euid));
}

bool ina_netlink_shows(const struct sk_buff *request, kuid_t uid)
{
	return ina_netlink_is_from(request, uid) || ina_netlink_admin(request);
}
