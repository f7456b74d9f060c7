// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include <inad/net/netns.h>
#include <util/net/datagram.h>

#include "join.h"

struct join_counters join_count;

int join_send(struct netns *netns, struct join_message *message,
	      const struct ina_addr *from, const struct ina_addr *to)
{
	struct ina_datagram_buffers buffers;
	struct msghdr msg;

	/*
	 * Send a peer without the key no code, which it could test guessed keys
	 * against.
	 */
	if (message->type == JOIN_WRONG_KEY)
		memset(message->code, 0, sizeof(message->code));
	else if (config.user)
		join_user_seal(message, config.key);
	else
		join_seal(message, config.key);
	ina_datagram_prepare_send(&msg, &buffers, netns->family, from, to,
				  message, sizeof(*message));
	return sendmsg(netns->joins.fd, &msg, 0) < 0 ? -errno : 0;
}
