/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The users with connections to the Unix socket. The loop takes users in turn,
 * not connections, so one with many delays another by one request at a time.
 */
#ifndef INA_INAD_CONNECTION_USER_H
#define INA_INAD_CONNECTION_USER_H

#include <control/rank/agent_abi.h>
#include <util/loop.h>

/* A user who has left so much unread gets no further report. */
#define USER_REPLY_MIB 4

struct user {
	LIST_ENTRY(user) link;
	struct ina_watch_group group;
	u32 uid, connections;
	size_t reply_bytes;
};

/* Root, and whoever runs inad without privilege. */
bool user_is_administrator(u32 uid);
/* Counts a connection of @uid, or returns NULL and why it may have no more. */
struct user *user_get(u32 uid, char reason[INA_REASON_BYTES]);
void user_put(struct user *user);

#endif /* INA_INAD_CONNECTION_USER_H */
