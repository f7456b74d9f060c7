/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The users that have connections to the Unix socket. The event loop serves users in
 * turn, not connections, so a user with many connections delays another by only one
 * request at a time.
 */
#ifndef INA_INAD_CONNECTION_USER_H
#define INA_INAD_CONNECTION_USER_H

#include <control/rank/agent_abi.h>
#include <util/loop.h>

/* A user with this many MiB of unread replies gets no further report. */
#define USER_REPLY_MIB 4

struct user {
	LIST_ENTRY(user) link;
	struct ina_watch_group group;
	u32 uid, connections;
	size_t reply_bytes;
};

/**
 * user_is_administrator() - check whether a user may see and change all flows
 * @uid: of the client
 *
 * Return: true for root, and for the user who runs inad.
 */
bool user_is_administrator(u32 uid);

/**
 * user_get() - count a new connection against a user's limits
 * @uid: of the client
 * @reason: gets why it is refused
 *
 * Return: the user, or NULL if refused.
 */
struct user *user_get(u32 uid, char reason[INA_REASON_BYTES]);

/**
 * user_put() - uncount a connection
 * @user: freed with its last connection
 */
void user_put(struct user *user);

#endif /* INA_INAD_CONNECTION_USER_H */
