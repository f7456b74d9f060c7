/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libina's engine: the owner of a flow where there is no module.
 *
 * A thread of its own takes packets and keeps the timers, so a rank answers
 * between calls. The caller's thread sends what a post allows at once, and
 * stands in for the thread while it waits. The thread then stands by: it leaves
 * the socket alone until the caller has been away for INA_STANDBY.
 *
 * Locking: @mutex covers the whole engine and orders its sends. Inside it, the
 * flow's lock keeps the fast path out; that one is never held across a system
 * call, since XDP gives up on it after a few tries.
 */
#ifndef INA_LIB_ENGINE_H
#define INA_LIB_ENGINE_H

#include <core/owner/host.h>
#include <pthread.h>

#include "control/rank/agent_abi.h"
#include "lib/transport/owner.h"
#include "own_agent.h"
#include "util/net/batch.h"

#define INA_ENGINE_OUT_BYTES (256 << 10)
#define INA_STANDBY (2 * INA_MS)

struct ina_engine {
	struct ina_owner owner;
	struct ina_engine *next; /* of this process */
	char ifname[IF_NAMESIZE];
	struct ina_affinity affinity;
	char agent_path[128];
	struct ina_user_endpoints endpoints;
	struct ina_own_agent *own_agent; /* for those, in place of inad */
	struct ina_addr local;
	size_t memory_bytes;
	int udp, timer;
	int agent, memory_fd; /* -1 without */
	bool wants_agent; /* had one, and looks for it again if it goes */
	u64 agent_retry_at;
	pid_t agent_pid; /* 0 if it is not known */
	bool idle; /* the ranks will share memory, so the flow opens without inad */
	bool wants_fast_path, fast;
	bool stop;
	pthread_t thread;
	pthread_mutex_t mutex;
	u64 armed_at;
	u32 stage; /* a digest of all that a waiter waits for; a futex */
	u32 waiters;
	bool delegated; /* no caller stands in for the thread */
	bool busy_polling; /* a caller is about to look at the flow again */
	bool caller_sleeps; /* on the socket, and has @in to itself */
	bool shut; /* for reading, to end that sleep; poll() is then of no use */
	bool watches_ports; /* ICMP errors are on */
	struct ina_ranks closed; /* the ports that they have named */
	u64 contended_until; /* no caller busy-polls before then */
	u64 standby_until;
	struct ina_host host;
	struct ina_inbox in;
	struct ina_outbox out;
	u32 out_bytes;
	u8 out_data[INA_ENGINE_OUT_BYTES] __attribute__((__aligned__(64)));
	u8 in_data[INA_INBOX_BATCHES][INA_BATCH_BUFFER];
};

/* loop.c; all but the first two are called with the mutex held. */
void *ina_engine_thread(void *arg);
void ina_engine_lock_flow(struct ina_engine *engine);
void ina_engine_unlock_flow(struct ina_engine *engine);
/* Whether XDP may take the flow's packets now. If not, the engine batches. */
bool ina_engine_beside_xdp(const struct ina_engine *engine);
/* Sends all that is due, sets the timer and wakes the waiter. */
void ina_engine_pump(struct ina_engine *engine);
void ina_engine_take_inbox(struct ina_engine *engine);
/* Takes some of what waits in the socket. False if there was nothing. */
bool ina_engine_receive(struct ina_engine *engine);
/* Takes what has come since an idle flow's caller left, such as an abort. */
void ina_engine_resume(struct ina_engine *engine);
/* Has the thread take the socket back after @span, unless a caller does first. */
void ina_engine_stand_by(struct ina_engine *engine, u64 span);
void ina_engine_wake_thread(struct ina_engine *engine);
/* Drops the mutex until something has changed. 0, or -EINTR. */
int ina_engine_sleep(struct ina_engine *engine);
void ina_engine_info(struct ina_engine *engine, struct ina_info *info);
/* Lowers the payload to what the route to @to carries; returns as the route. */
int ina_engine_fit_route(struct ina_engine *engine, const struct ina_addr *to);

/* ports.c; with the mutex. The owner's watch_ports(), and what feeds it. */
void ina_engine_watch_ports(struct ina_engine *engine, bool on,
			    struct ina_ranks *closed);
void ina_engine_take_icmp(struct ina_engine *engine);

/* wait.c; with the mutex. Works until there is a result, if it can. 0, or -EINTR. */
int ina_engine_stand_in(struct ina_engine *engine);
/* The owner's poll(). */
bool ina_engine_poll(struct ina_engine *engine);

/* setup.c; without the mutex. */
int ina_engine_prepare(struct ina_engine *engine,
		       const struct ina_owner_config *config, char *error);
/* Gives the agreed flow its memory and routes. */
int ina_engine_start(struct ina_engine *engine, u32 ring_bytes, char *error);

/* agent.c */
struct ina_agent_offer {
	int agent, memory_fd;
	bool stopped; /* there is an inad, to be asked again later */
	struct ina_agent_routes routes;
};

/* Asks inad, if there is one, once the ranks have agreed. Without the mutex. */
void ina_agent_ask(struct ina_engine *engine, struct ina_agent_offer *offer);
/* Tells inad of an idle flow that has opened, and awaits no answer. Likewise. */
void ina_agent_tell_idle(struct ina_engine *engine);
void ina_agent_take_routes(struct ina_engine *engine,
			   const struct ina_agent_routes *routes);
void ina_agent_send_info(struct ina_engine *engine);
void ina_agent_serve(struct ina_engine *engine);
void ina_agent_retry(struct ina_engine *engine);

#endif /* INA_LIB_ENGINE_H */
