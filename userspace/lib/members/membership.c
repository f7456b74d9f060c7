// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Opening and closing a membership. */
#include <core/blake2s.h>
#include <core/handshake/handshake.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "membership.h"
#include "messages.h"
#include "monitor.h"
#include "probes.h"
#include "util/net/netns.h"
#include "util/net/udp.h"
#include "util/text.h"

/*
 * The most closed memberships that are kept, to tell a returning rank that it
 * was left out.
 */
#define RETIRED_MAX 32

/*
 * Returns this rank's address in the job's flow, which all hosts are known to
 * reach; in a job of one host, loopback.
 */
static struct ina_addr find_network(const struct ina_env *env,
				    struct ina_owner *owner,
				    struct ina_monitor_network *network)
{
	struct ina_netns_id netns;
	struct ina_info info;
	struct ina_addr addr = { .ip = { 0, 0, htonl(0xffff),
					 htonl(INADDR_LOOPBACK) } };

	ina_netns_id_read(&netns);
	*network = (struct ina_monitor_network){ .namespace = netns.inode };
	if (owner->hosts != 1) {
		owner->ops->info(owner, &info);
		addr = info.local;
		strcpy(network->ifname, env->config.ifname);
	}
	network->v4 = ina_addr_is_v4(&addr);
	network->loopback = ina_addr_is_loopback(&addr);
	return addr;
}

static int create(const struct ina_env *env, struct ina_exchange *ex,
		  struct ina_owner *owner, struct ina_membership **out,
		  struct ina_contact *contact)
{
	struct ina_membership *ms = calloc(1, sizeof(*ms));
	struct ina_monitor_network network;
	struct ina_monitor *monitor;
	int err;

	if (!ms)
		return ina_explain(ex->error, -ENOMEM, "out of memory");
	contact->addr = find_network(env, owner, &network);
	err = ina_random(&ms->id, sizeof(ms->id), ex->error) ?:
		      ina_monitor_get(env, &network, &ms->monitor, ex->error);
	if (err) {
		free(ms);
		return err;
	}
	monitor = ms->monitor;
	ina_members_init(&ms->members, ex->rank, ex->size);
	ms->liveness.timeout_ms = env->config.timeout_ms;
	ms->liveness.host_timeout_ms = env->host_timeout_ms;
	pthread_cond_init(&ms->changed, NULL);
	contact->id = ms->id;
	contact->addr.port = htons(monitor->port);

	pthread_mutex_lock(&ina_monitor_lock);
	contact->responder_port = htons(monitor->responder.port);
	LIST_INSERT_HEAD(&monitor->memberships, ms, link);
	pthread_mutex_unlock(&ina_monitor_lock);
	*out = ms;
	return 0;
}

static void derive_key(struct ina_membership *ms, const u8 *job_key)
{
	static const char purpose[] = "ina members";
	struct ina_blake2s hash;

	ina_blake2s_start(&hash, sizeof(ms->key), job_key, INA_KEY_BYTES);
	ina_blake2s_add(&hash, purpose, sizeof(purpose));
	ina_blake2s_add(&hash, &ms->contact[0].id, sizeof(ms->id));
	ina_blake2s_end(&hash, ms->key);
}

static void start(struct ina_membership *ms, const struct ina_exchange *ex,
		  struct ina_owner *owner)
{
	pthread_mutex_lock(&ina_monitor_lock);
	for (u32 rank = 0; rank < ex->size; rank++) {
		struct ina_contact *contact = &ms->contact[rank];

		memcpy(contact, ina_exchanged(ex, rank, sizeof(*contact)),
		       sizeof(*contact));
		/* One that has joined by loopback is on rank 0's host. */
		if (ina_addr_is_loopback(&contact->addr) &&
		    !ms->monitor->network.loopback)
			memcpy(contact->addr.ip, ms->contact[0].addr.ip,
			       sizeof(contact->addr.ip));
		if (contact->responder_port)
			ina_ranks_add(&ms->liveness.responders, rank);
	}
	derive_key(ms, ex->key);
	ms->owner = owner;
	ms->started = true;
	pthread_mutex_unlock(&ina_monitor_lock);
}

int ina_membership_open(const struct ina_env *env, struct ina_exchange *ex,
			int err, struct ina_owner *owner,
			struct ina_membership **out)
{
	struct ina_contact contact = {};

	*out = NULL;
	if (ex->size == 1 || (err && !ex->gather))
		return err;
	ex->flow = owner;
	err = err ?: create(env, ex, owner, out, &contact);
	if (!*out)
		return ina_exchange(ex, err, NULL, sizeof(contact));
	err = ina_exchange(ex, err, &contact, sizeof(contact));
	if (!err && *out)
		start(*out, ex, owner);
	return err;
}

void ina_membership_detach(struct ina_membership *ms)
{
	if (!ms)
		return;
	pthread_mutex_lock(&ina_monitor_lock);
	ina_membership_forget_lost(ms);
	ms->owner = NULL;
	pthread_mutex_unlock(&ina_monitor_lock);
}

/* With the lock held. */
static void free_oldest_retired(struct ina_monitor *monitor)
{
	struct ina_membership *ms, *oldest = NULL;
	u32 count = 0;

	LIST_FOREACH(ms, &monitor->memberships, link) {
		count += ms->retired;
		oldest = ms->retired ? ms : oldest;
	}
	if (count <= RETIRED_MAX)
		return;
	LIST_REMOVE(oldest, link);
	free(oldest);
}

void ina_membership_close(struct ina_membership *ms)
{
	struct ina_monitor *monitor;

	if (!ms)
		return;
	monitor = ms->monitor;
	pthread_mutex_lock(&ina_monitor_lock);
	/*
	 * After a shrink, keep answering: an excluded rank that took this one
	 * for dead could form a quorum of its own.
	 */
	ms->retired |= ms->members.state == INA_MEMBERS_DECIDED;
	if (ms->retired) {
		free_oldest_retired(monitor);
	} else {
		/*
		 * Send the leave twice: a rank that misses it will think that
		 * this one crashed.
		 */
		for (int i = 0; i < 2 && ms->started; i++) {
			ina_members_leave(&ms->members);
			ina_membership_flush(ms);
		}
		LIST_REMOVE(ms, link);
		free(ms);
	}
	pthread_mutex_unlock(&ina_monitor_lock);
	ina_monitor_put(monitor);
}

void ina_membership_progress(struct ina_membership *ms, bool busy)
{
	if (!ms)
		return;
	atomic_fetch_add_explicit(&ms->progress, 1, memory_order_relaxed);
	if (busy == ms->busy)
		return;
	ms->busy = busy;
	if (busy)
		ina_monitor_wake(ms->monitor);
}

void ina_membership_set_timeout(struct ina_membership *ms, u32 timeout_ms)
{
	if (!ms)
		return;
	pthread_mutex_lock(&ina_monitor_lock);
	ms->liveness.timeout_ms = timeout_ms;
	pthread_mutex_unlock(&ina_monitor_lock);
}
