// SPDX-License-Identifier: GPL-2.0
/* What each user holds, in all namespaces together. All under ina_mutex. */
#include <linux/cred.h>
#include <linux/user_namespace.h>

#include "settings.h"
#include "sock.h"
#include "users.h"

/* Lives for as long as it holds anything. */
struct ina_user {
	kuid_t uid;
	unsigned long held[INA_LIMIT_COUNT];
};

static DEFINE_XARRAY(ina_users);

/* The limit on pages is a tunable, which inad shares. */
u32 ina_limits[INA_LIMIT_PAGES] = {
	[INA_LIMIT_SOCKETS] = 4096,
	[INA_LIMIT_JOBS] = 1024,
};

static u64 ina_user_limit(enum ina_limit what)
{
	if (what == INA_LIMIT_PAGES)
		return (u64)ina_defaults.user_memory_mib * (SZ_1M / PAGE_SIZE);
	return ina_limits[what];
}

/*
 * A user namespace can give its maker thousands of subordinate ids, so they
 * all count as the maker. In one that root made, each counts for itself.
 */
static kuid_t ina_user_accountable(void)
{
	const struct user_namespace *ns = current_user_ns();
	kuid_t uid = current_euid();

	for (; ns->parent; ns = ns->parent)
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	return uid;
}

bool ina_user_take(struct ina_user *user, enum ina_limit what,
		   unsigned long amount)
{
	lockdep_assert_held(&ina_mutex);
	if (amount && user->held[what] + amount > ina_user_limit(what))
		return false;
	user->held[what] += amount;
	return true;
}

void ina_user_give(struct ina_user *user, enum ina_limit what,
		   unsigned long amount)
{
	lockdep_assert_held(&ina_mutex);
	user->held[what] -= amount;
	if (memchr_inv(user->held, 0, sizeof(user->held)))
		return;
	xa_erase(&ina_users, __kuid_val(user->uid));
	kfree(user);
}

static struct ina_user *ina_user_make(kuid_t uid)
{
	struct ina_user *user = kzalloc(sizeof(*user), GFP_KERNEL);

	if (!user || xa_insert(&ina_users, __kuid_val(uid), user, GFP_KERNEL)) {
		kfree(user);
		return NULL;
	}
	user->uid = uid;
	return user;
}

struct ina_user *ina_user_take_socket(void)
{
	kuid_t uid = ina_user_accountable();
	struct ina_user *user = xa_load(&ina_users, __kuid_val(uid)) ?:
					ina_user_make(uid);

	if (!user)
		return ERR_PTR(-ENOMEM);
	/* No limit is below one, so a new user is not left holding nothing. */
	if (!ina_user_take(user, INA_LIMIT_SOCKETS, 1))
		return ERR_PTR(-ENOBUFS);
	return user;
}
