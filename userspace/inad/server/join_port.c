// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <control/config/config.h>
#include <inad/joins/join.h>
#include <inad/joins/member.h>
#include <inad/joins/session.h>
#include <inad/net/netns.h>
#include <inad/switch/admission.h>
#include <inad/switch/check.h>
#include <util/net/datagram.h>

#include "join_port.h"

#define BATCH 64

static bool has_key(const struct join_message *message)
{
	return config.user ? join_user_authentic(message, config.key) :
			     join_authentic(message, config.key);
}

/* XDP cannot compute a code, so what it reflects still has that of JOIN_REFLECT. */
static bool is_authentic(struct join_message message)
{
	if (message.type == JOIN_REFLECTED && message.status < CHECK_BY_SOCKET)
		message.type = JOIN_REFLECT;
	return has_key(&message);
}

/* Answers each step of a path check with the next one; see inad/switch/check.h. */
static void take_check(struct netns *netns, struct join_message *message,
		       const struct ina_datagram_addrs *addrs)
{
	if (message->type == JOIN_ECHO) {
		check_take_echo(message);
		return;
	}
	/* XDP should have reflected this one, so leave it unanswered. */
	if (message->type == JOIN_REFLECT && message->status < CHECK_BY_SOCKET)
		return;
	if (message->type ==
	    (message->status == CHECK_GIVEN_UP ? JOIN_CHECK : JOIN_REFLECTED))
		member_take_check(netns, message, &addrs->from);
	message->type++;
	join_send(netns, message, &addrs->to, &addrs->from);
}

static void take_message(struct netns *netns, struct join_message *message,
			 const struct ina_datagram_addrs *addrs)
{
	bool serves = netns == own_netns && config.sw.on;

	if (message->type == JOIN_WRONG_KEY) {
		member_input(netns, message);
	} else if (!is_authentic(*message)) {
		join_count.wrong_key++;
		if (serves && message->type == JOIN_JOIN)
			session_wrong_key(message, addrs);
	} else if (message->type >= JOIN_CHECK) {
		take_check(netns, message, addrs);
	} else if (message->type > JOIN_LEAVE) {
		member_input(netns, message);
	} else if (serves && session_input(message, addrs)) {
		if (message->type == JOIN_LEAVE)
			job_take_leave(message);
		else
			job_take_join(message, addrs);
	}
}

/* A message of another version gets a refusal only if it is authentic. */
static void take_other_version(struct netns *netns,
			       struct join_message *message,
			       const struct ina_datagram_addrs *addrs)
{
	bool authentic = has_key(message);

	if (authentic && message->type == JOIN_WRONG_VERSION)
		member_input(netns, message);
	else if (authentic && !(message->type & 0x0f) && netns == own_netns &&
		 config.sw.on)
		session_wrong_version(message, addrs);
	else
		join_count.malformed++;
}

static void receive_joins(struct ina_watch *watch)
{
	struct netns *netns =
		netns_get(container_of(watch, struct netns, joins));
	struct join_message message;
	struct ina_datagram_buffers buffers;
	struct ina_datagram_addrs addrs;
	struct msghdr msg;

	for (u32 i = 0; i < BATCH; i++) {
		ssize_t size;

		ina_datagram_prepare_receive(&msg, &buffers, &message,
					     sizeof(message));
		size = recvmsg(watch->fd, &msg, MSG_TRUNC);
		if (size < 0)
			break;
		addrs = ina_datagram_addrs_of(&msg);
		if (size != sizeof(message))
			join_count.malformed++;
		else if (message.type < JOIN_JOIN || message.type > JOIN_ECHO)
			take_other_version(netns, &message, &addrs);
		else
			take_message(netns, &message, &addrs);
	}
	netns_put(netns);
}

void join_port_start(void)
{
	netns_start(receive_joins, contacts_drop);
}
