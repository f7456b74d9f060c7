/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An AF_INA socket is the owner of one flow. Like a TCP socket, it outlives
 * its file for as long as other ranks may need it.
 *
 * Locks, outermost first:
 *
 *	lock_sock()	orders calls; held while user memory is copied. So
 *			mmap(), poll() and shutdown() do without it.
 *	ina_mutex	the list of flows, the jobs, the defaults and what users
 *			hold. A listed socket cannot go away while it is held.
 *	isk->lock	the protocol's state, with BHs off.
 *	flow->lock	the same against XDP, in memory that is shared with it.
 *
 * ina_owner_lock() takes the last two. No packet is sent under them. To read a
 * flow, isk->lock is enough.
 *
 * All of a struct ina_memory may change at any moment to any value, whoever
 * holds its lock. Read a value from it once, and check that copy.
 */
#ifndef INA_KMOD_INTERNAL_H
#define INA_KMOD_INTERNAL_H

#include <linux/hrtimer.h>
#include <linux/ina_netlink.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <net/sock.h>

#include <core/owner/explain.h>

#include "compat.h"
#include "routes.h"

#define INA_TUNABLE_INDEX(name, value, least, most, text) INA_TUNABLE_##name,
enum {
	INA_TUNABLES(INA_TUNABLE_INDEX) INA_TUNABLE_COUNT
};

struct ina_tunable {
	const char *name;
	u32 least, most;
};

enum ina_limit {
	INA_LIMIT_SOCKETS,
	INA_LIMIT_JOBS,
	INA_LIMIT_PAGES,
	INA_LIMIT_COUNT
};

struct ina_routes {
	bool given;
	u32 endpoints;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	bool by_capacity; /* else by @route */
	bool by_reducer; /* @route is not by column */
	u32 origin; /* enum ina_origin */
	u32 capacity[INA_ENDPOINTS_MAX];
	u8 route[INA_COLUMNS_MAX];
	u8 back[INA_RANKS_MAX];
};

struct ina_reducers {
	bool given;
	u8 of[INA_COLUMNS_MAX];
};

/* What an administrator changes in a flow or a job. */
struct ina_settings {
	struct ina_routes routes;
	struct ina_reducers reducers;
	/* Only for a flow. They point into the request, or are NULL. */
	const struct ina_labels *labels;
	const struct ina_layout *groups; /* go with @routes */
	unsigned long tuned; /* a bit for each member of @tune that is given */
	struct ina_tunables tune;
};

/* The attributes of a tenancy nest, by type. */
struct ina_tenancy_attrs {
	unsigned long given;
	u32 value[INA_A_TENANCY_MAX + 1];
};

struct ina_admin_job {
	kuid_t uid;
	struct ina_job job;
	struct ina_settings settings;
	struct ina_tenancy_attrs tenancy;
};

/* The front of a struct ina_memory, up to the end of the ring in use. */
struct ina_pages {
	struct ina_memory *memory;
	struct page **page;
	unsigned long count;
	bool pinned; /* it is shared with XDP */
};

/* What is on its way out. */
struct ina_batches {
	struct page_frag room;
	struct ina_addr from;
	u32 dscp;
	struct sk_buff_head open; /* at most one for each destination */
	struct sk_buff_head closed; /* in the order in which to send them */
};

/* Where the datagrams of one skb came from, and when. */
struct ina_received {
	struct ina_addr from, to;
	bool ce; /* the IP header has a congestion mark */
	u64 now;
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
	char complaint[INA_ERROR_BYTES];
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

static inline struct ina_sock *ina_sk(const struct sock *sk)
{
	return container_of(sk, struct ina_sock, sk);
}

static inline struct net *ina_net(const struct ina_sock *isk)
{
	return sock_net(&isk->sk);
}

static inline struct in6_addr *ina_in6(const struct ina_addr *addr)
{
	return (struct in6_addr *)addr->ip;
}

/* socket.c */
typedef int ina_attempt(struct ina_sock *isk, void *arg);

int ina_socket_init(void);
void ina_socket_exit(void);
int ina_sock_wait(struct ina_sock *isk, long timeo, ina_attempt *attempt,
		  void *arg);
int ina_sock_errno(struct ina_sock *isk);
__printf(3, 4) int ina_complain(struct ina_sock *isk, int err,
				const char *format, ...);

/* connect.c */
const char *ina_job_flaw(const struct ina_job *job);
int ina_connect(struct socket *sock, ina_sockaddr *uaddr, int len, int flags);

/* option.c */
int ina_setsockopt(struct socket *sock, int level, int name, sockptr_t value,
		   unsigned int len);
int ina_getsockopt(struct socket *sock, int level, int name, char __user *value,
		   int __user *lenp);

/* message.c */
int ina_sendmsg(struct socket *sock, struct msghdr *msg, size_t len);
int ina_recvmsg(struct socket *sock, struct msghdr *msg, size_t len, int flags);
__poll_t ina_message_poll(struct ina_sock *isk);

/* lock.c. The one with underscores leaves BHs alone. */
void ina_owner_lock(struct ina_sock *isk) __acquires(&isk->lock);
bool ina_owner_trylock(struct ina_sock *isk);
void ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock);
void __ina_owner_unlock(struct ina_sock *isk) __releases(&isk->lock);
bool ina_owner_try_flow(struct ina_sock *isk);
bool ina_owner_has_flow(const struct ina_sock *isk);

/* output.c */
void ina_output_init(struct ina_sock *isk);
void ina_owner_run_unlock(struct ina_sock *isk) __releases(&isk->lock);

/* owner.c. All but the first are called under ina_owner_lock(). */
void ina_owner_init(struct ina_sock *isk);
void ina_owner_report(struct ina_sock *isk);
bool ina_owner_advance(struct ina_sock *isk, u64 now);
bool ina_owner_running(const struct ina_sock *isk);
bool ina_owner_waiting(const struct ina_sock *isk);
bool ina_owner_beside_xdp(const struct ina_sock *isk);
u32 ina_owner_state(const struct ina_sock *isk);
void ina_owner_info(struct ina_sock *isk, struct ina_info *info);
void ina_owner_input(struct ina_sock *isk, const struct ina_packet *packet,
		     u32 size, const struct ina_received *received);
bool ina_owner_input_in_place(struct ina_sock *isk, const void *datagram,
			      u32 size, const struct ina_received *received);
void ina_owner_start(struct ina_sock *isk, const char *why_alone);
void ina_owner_apply(struct ina_sock *isk, const struct ina_settings *settings);
void ina_owner_end(struct ina_sock *isk, bool abort);
void ina_owner_break(struct ina_sock *isk, int err, const char *why);
void ina_owner_corrupt(struct ina_sock *isk);
u64 ina_owner_deadline(const struct ina_sock *isk);

/* flows.c */
extern struct mutex ina_mutex;
extern struct xarray ina_flows;
extern struct workqueue_struct *ina_workqueue;

int ina_flows_add(struct ina_sock *isk);
void ina_flows_retire(struct work_struct *work);
u64 ina_flows_total(unsigned int counter);

/* ports.c */
int ina_port_take(struct ina_sock *isk);
void ina_port_bequeath(const struct ina_sock *ended);

/* udp.c */
int ina_udp_open(struct ina_sock *isk);
int ina_udp_bind(struct ina_sock *isk, __be16 port);
void ina_udp_close(struct ina_sock *isk);
bool ina_udp_has_room(struct ina_sock *isk);
struct sk_buff *ina_udp_alloc(void);
void ina_udp_send(struct ina_sock *isk, struct sk_buff *skb,
		  const struct ina_addr *from, const struct ina_addr *to,
		  bool cache_route);
void ina_addr_print(const struct ina_addr *addr, char text[INA_ADDR_TEXT]);
bool ina_addr_is_host(const struct ina_addr *addr);

/* batch.c */
void ina_batch_init(struct ina_batches *batches);
struct ina_packet *ina_batch_room(struct ina_batches *batches, u32 most);
void ina_batch_add(struct ina_batches *batches, const struct ina_packet *packet,
		   u32 size, const struct ina_addr *to);
void ina_batch_close_all(struct ina_batches *batches);
void ina_batch_send(struct ina_sock *isk);
void ina_batch_free(struct ina_batches *batches);

/* receive.c */
int ina_receive_init(void);
void ina_receive_exit(void);
void ina_receive_start(struct ina_sock *isk);
void ina_receive_stop(struct ina_sock *isk);

/* users.c */
extern u32 ina_limits[INA_LIMIT_PAGES];

struct ina_user *ina_user_take_socket(void);
bool ina_user_take(struct ina_user *user, enum ina_limit what,
		   unsigned long amount);
void ina_user_give(struct ina_user *user, enum ina_limit what,
		   unsigned long amount);

/* pages.c */
int ina_pages_get(struct ina_sock *isk);
void ina_pages_put(struct ina_sock *isk);
int ina_pages_pin(struct ina_pages *pages, u64 address, u32 ring_bytes,
		  struct netlink_ext_ack *extack);
void ina_pages_free(struct ina_pages *pages);
int ina_mmap(struct file *file, struct socket *sock,
	     struct vm_area_struct *vma);

/* settings.c */
extern const struct ina_tunable ina_tunable[INA_TUNABLE_COUNT];
extern struct ina_tunables ina_defaults;

u32 *ina_tunable_in(struct ina_tunables *tune, unsigned int index);
bool ina_tunable_allows(unsigned int index, u32 value);
bool ina_tunables_agree(const struct ina_tunables *tune);
void ina_settings_tune(const struct ina_settings *settings,
		       struct ina_tunables *tune);
bool ina_settings_suit(const struct ina_settings *settings,
		       const struct ina_tunables *tune);

/* netlink.c */
int ina_netlink_init(void);
void ina_netlink_exit(void);
bool ina_netlink_listened(struct net *net);
void ina_netlink_notify(struct net *net, u8 command, u32 id,
			const struct ina_info *info);

/* jobs.c */
int ina_jobs_init(void);
void ina_jobs_exit(void);
struct xarray *ina_jobs(struct net *net);
struct ina_admin_job *ina_jobs_find(struct net *net, u32 id);

/* tenancy.c */
void ina_tenancy_cap(struct ina_sock *isk, u32 count);

/* sysfs.c */
int ina_sysfs_init(void);
void ina_sysfs_exit(void);

#endif /* INA_KMOD_INTERNAL_H */
