// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "inad/host/flow.h"
#include "passed.h"
#include "user.h"
#include "util/must.h"

#define CONNECTIONS_MAX 16384
/* Its own, its user's, and two for a network namespace or one for a probe. */
#define DESCRIPTORS_EACH 4

static LIST_HEAD(, user) users;
static u32 connection_count;

bool user_is_administrator(u32 uid)
{
	return !uid || uid == geteuid();
}

static u32 free_places(void)
{
	struct rlimit files = {};
	u32 all;

	getrlimit(RLIMIT_NOFILE, &files);
	all = ina_min(files.rlim_cur / DESCRIPTORS_EACH, CONNECTIONS_MAX);
	return all - ina_min(all, connection_count);
}

/* Nobody takes more than stays free, so a newcomer finds room. */
static bool may_enter(u32 uid, u32 held, char *reason)
{
	if (held >= config.user_connections)
		explain_why(
			reason,
			"uid %u has %u connections to inad, its limit user_connections",
			uid, held);
	else if (held >= free_places() && !user_is_administrator(uid))
		explain_why(
			reason,
			"uid %u has %u connections to inad, which has room for only %u more of all users",
			uid, held, free_places());
	else if (passed_stuck(uid) >= PASSED_STUCK_MAX)
		explain_why(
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

	if (group_open(&user->group)) {
		explain_why(reason, "inad can take no further user: %s",
			    strerror(errno));
		free(user);
		return NULL;
	}
	user->uid = uid;
	LIST_INSERT_HEAD(&users, user, link);
	return user;
}

struct user *user_enter(u32 uid, char reason[INA_REASON_BYTES])
{
	struct user *user;

	LIST_FOREACH(user, &users, link)
		if (user->uid == uid)
			break;
	if (!may_enter(uid, user ? user->connections : 0, reason))
		return NULL;
	user = user ?: add_user(uid, reason);
	if (!user)
		return NULL;
	user->connections++;
	connection_count++;
	return user;
}

void user_leave(struct user *user)
{
	connection_count--;
	if (--user->connections)
		return;
	watch_close(&user->group.watch);
	LIST_REMOVE(user, link);
	free(user);
}
