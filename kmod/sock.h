/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ina.ko. An AF_INA socket is the owner of one flow. Like a TCP socket, it
 * outlives its file for as long as other ranks may need it.
 *
 *	socket/		the system calls
 *	netlink/	requests from inad and administrators
 *	flow/		drives the core: receiving, sending, timers, memory
 *	udp/		the UDP socket, routes and GSO batches
 *
 * Each uses only those below it, and the files of this folder: the socket's
 * state (here), settings, jobs, users, genl, trace and compat. floats adds
 * for the core, and main and sysfs sit on top.
 *
 * Locking. The locks, outermost first:
 *
 *	lock_sock()	orders calls; held while user memory is copied. So
 *			mmap(), poll() and shutdown() do without it.
 *	ina_mutex	the list of flows, the jobs, the defaults and what users
 *			hold. A listed socket cannot go away while it is held.
 *	isk->lock	the protocol's state, with BHs off.
 *	flow->lock	the same against XDP, in memory that is shared with it.
 *
 * ina_owner_lock() takes the last two. No packet is sent under them. To read a
 * flow, isk->lock is enough. One CPU at a time sends a flow's packets: it sets
 * isk->draining, and then has the batches and the route cache to itself.
 *
 * All of a struct ina_memory may change at any moment to any value, whoever
 * holds its lock. Read a value from it once, and check that copy.
 *
 * May use: kmod/socket, kmod/netlink, kmod/flow, kmod/udp.
 */
#ifndef INA_KMOD_SOCK_H
#define INA_KMOD_SOCK_H

#include <linux/hrtimer.h>
#include <linux/ina_netlink.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <net/sock.h>

#include <core/owner/explain.h>

#include "compat.h"
#include "settings.h"

/* The front of a struct ina_memory, up to the end of the ring in use. */
struct ina_pages {
	struct ina_memory *memory;
	struct page **page;
	unsigned long count;
	bool pinned; /* it is shared with XDP */
};

/* GSO batches that are being filled, or wait to be sent. */
struct ina_batches {
	struct page_frag room;
	struct ina_addr from;
	u32 dscp;
	struct sk_buff_head open; /* at most one for each destination */
	struct sk_buff_head closed; /* in the order in which to send them */
};

/* Cached IP routes: a hash table with room for every peer and endpoint. */
struct ina_route_cache {
	struct ina_cached_route *slot;
	u32 mask;
};

struct ina_sock {
	struct sock sk;

	/* Under lock_sock() until @connected is set, and then constant. */
	bool has_job;
	u32 wants_fast_path, await_inad; /* as their options were set */
	struct ina_job job;
	struct ina_tunables tune;
	kuid_t uid;
	struct pid *pid;
	u32 id;
	int ifindex;
	int numa_node; /* of the memory that connect() made */
	bool v4;

	/* Under ina_mutex. */
	struct ina_user *user; /* while it has a file, a flow or memory */
	struct socket *udp; /* made by connect(); a job of one rank has none */
	bool has_port, awaits_port;

	/* Under @lock. */
	spinlock_t lock;
	bool connected; /* connect() has begun a flow */
	bool opened; /* it has reached INA_STATE_OPEN */
	bool closing; /* to close once its messages are complete */
	bool draining; /* one CPU is sending, and will see what others add */
	bool ended; /* it takes and sends no more packets */
	bool announced;
	bool holds_flow_lock;
	int broken; /* an errno of the module's own, which ends the flow */
	u32 state, messages_done; /* as waiters have been told */
	u32 wanted; /* bytes of ring that the last send() lacked */
	u64 offer_until, armed_at;
	u64 released_at; /* when its file was closed, or 0 */
	struct sk_buff *input; /* taken from @udp, and read up to @input_at */
	u32 input_at;
	DECLARE_BITMAP(in_ring, INA_MESSAGES_MAX);
	struct ina_addr local;
	struct ina_pages pages;
	struct ina_routes routes;
	bool has_groups; /* a plan has given @groups with @routes */
	struct ina_layout groups;
	struct ina_reducers reducers; /* until the flow has been told */
	struct ina_tenancy_attrs tenancy;
	struct ina_host *host; /* so large that it may come from vmalloc() */
	struct ina_packet scratch;
	char error_text[INA_ERROR_BYTES];
	char no_fast_path[INA_REASON_BYTES];
	char no_switch[INA_REASON_BYTES];

	/* These belong to whoever is draining. */
	struct ina_batches batches;
	struct ina_route_cache route_cache;

	bool awaits_room; /* in the send buffer of @udp */
	struct wait_queue_entry room_wait;
	refcount_t pages_users; /* the file and the list of flows */
	struct hrtimer timer;
	struct napi_struct napi;
	struct work_struct drain_work, receive_work, announce_work, retire_work;
};

/**
 * ina_sk() - the ina socket that contains a struct sock
 * @sk: an AF_INA socket
 */
static inline struct ina_sock *ina_sk(const struct sock *sk)
{
	return container_of(sk, struct ina_sock, sk);
}

/**
 * ina_net() - a socket's network namespace
 * @isk: the socket
 */
static inline struct net *ina_net(const struct ina_sock *isk)
{
	return sock_net(&isk->sk);
}

extern struct mutex ina_mutex;
/* Sockets by id, from connect() until their flows have ended. Under ina_mutex. */
extern struct xarray ina_flows;
extern struct workqueue_struct *ina_workqueue;

typedef int ina_attempt(struct ina_sock *isk, void *arg);

/**
 * ina_call_error() - record why a call fails, for the option INA_ERROR
 * @isk: the AF_INA socket
 * @err: the call's negative errno
 * @format: as for printf()
 * @...: its arguments
 *
 * A failed flow keeps the text of its fault instead.
 *
 * Context: takes isk->lock.
 * Return: @err.
 */
__printf(3, 4) int ina_call_error(struct ina_sock *isk, int err,
				  const char *format, ...);

/**
 * ina_sock_errno() - the error of a failed flow, for a call to return
 * @isk: the AF_INA socket
 *
 * Clears SO_ERROR, as a call on a TCP socket does.
 *
 * Context: under isk->lock.
 * Return: a negative errno.
 */
int ina_sock_errno(struct ina_sock *isk);

/**
 * ina_sock_wait() - sleep on the socket until an attempt stops returning -EAGAIN
 * @isk: the AF_INA socket
 * @timeo: in jiffies
 * @attempt: is called at once, and after each wake-up
 * @arg: for @attempt
 *
 * Context: under lock_sock(), which is dropped while it sleeps.
 * Return: the last attempt's result, or an errno for a signal.
 */
int ina_sock_wait(struct ina_sock *isk, long timeo, ina_attempt *attempt,
		  void *arg);

#endif /* INA_KMOD_SOCK_H */
