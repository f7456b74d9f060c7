// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include <control/config/config.h>
#include <inad/inad.h>
#include <util/must.h>

#include "passed_fd.h"
#include "user.h"

#define CONNECTIONS_MAX 16384
/*
 * Descriptors to allow for each connection: its socket, its user's epoll set, and
 * two for a network namespace or one for a probe.
 */
#define DESCRIPTORS_EACH 4

static LIST_HEAD(, user) users;
static u32 connection_count;

bool user_is_administrator(u32 uid)
{
	return !uid || uid == geteuid();
}

static u32 free_connections(void)
{
	struct rlimit files = {};
	u32 all;

	getrlimit(RLIMIT_NOFILE, &files);
	all = ina_min(files.rlim_cur / DESCRIPTORS_EACH, CONNECTIONS_MAX);
	return all - ina_min(all, connection_count);
}

/* A user may not hold more connections than remain free, so a new user can connect. */
static bool may_connect(u32 uid, u32 held, char *reason)
{
	if (held >= config.user_connections)
		set_reason(
			reason,
			"uid %u has %u connections to inad, its limit user_connections",
			uid, held);
	else if (held >= free_connections() && !user_is_administrator(uid))
		set_reason(
			reason,
			"uid %u has %u connections to inad, which has room for only %u more of all users",
			uid, held, free_connections());
	else if (passed_stuck(uid) >= PASSED_STUCK_MAX)
		set_reason(
			reason,
			"uid %u has passed inad %d files that do not close; is their file system hung?",
			uid, PASSED_STUCK_MAX);
	else
		return true;
	return false;
}

static struct user *add_user(u32 uid, char *reason)
{
	struct user *user = must_alloc(1, sizeof(*user));

	if (ina_group_open(&user->group)) {
		set_reason(reason, "inad can take no further user: %s",
			   strerror(errno));
		free(user);
		return NULL;
	}
	user->uid = uid;
	LIST_INSERT_HEAD(&users, user, link);
	return user;
}

struct user *user_get(u32 uid, char reason[INA_REASON_BYTES])
{
	struct user *user;

	LIST_FOREACH(user, &users, link)
		if (user->uid == uid)
			break;
	if (!may_connect(uid, user ? user->connections : 0, reason))
		return NULL;
	user = user ?: add_user(uid, reason);
	if (!user)
		return NULL;
	user->connections++;
	connection_count++;
	return user;
}

void user_put(struct user *user)
{
	connection_count--;
	if (--user->connections)
		return;
	ina_watch_close(&user->group.watch);
	LIST_REMOVE(user, link);
	free(user);
}
