/* SPDX-License-Identifier: GPL-2.0 */
/* What handlers share: who may see what, and how a request is refused. */
#ifndef INA_KMOD_NETLINK_REQUEST_H
#define INA_KMOD_NETLINK_REQUEST_H

#include <linux/sizes.h>
#include <net/genetlink.h>

/* Room for a flow's message: the peers of the largest job, and all the rest. */
#define INA_FLOW_MESSAGE_BYTES (12 * SZ_1K)

/* Names @attr in the extack, with the literal @text, and gives -EINVAL. */
#define ina_nl_refuse(info, attr, text)                             \
	({                                                       \
		NL_SET_ERR_MSG_ATTR((info)->extack, attr, text); \
		-EINVAL;                                         \
	})

/* Whether the sender of @request has CAP_NET_ADMIN in the socket's namespace. */
bool ina_netlink_admin(const struct sk_buff *request);

/* Whether the sender of @request may see what belongs to @uid. */
bool ina_netlink_shows(const struct sk_buff *request, kuid_t uid);

#endif /* INA_KMOD_NETLINK_REQUEST_H */
