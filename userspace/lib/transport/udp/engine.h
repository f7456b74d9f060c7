/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libina's engine: the owner of a flow where there is no module.
 *
 * A thread of its own receives packets and runs the timers, so a rank answers
 * between calls. The caller's thread sends what a post allows at once, and does
 * the receiving itself while it waits. The engine's thread is then on standby: it
 * leaves the socket alone until the caller has been away for INA_STANDBY.
 *
 *	ops		the operations of transport/owner.h, from open to close
 *	setup		the flow's socket, payload size and memory
 *	thread, wait	who receives: the engine's thread, or a waiting caller
 *	loop		moves packets between the socket and the core
 *	agent		the connection to inad
 *	own_agent, leases	a thread that replaces inad, for INA_ENDPOINTS
 *	ports		ICMP errors that show a rank's death
 *
 * Locking: @mutex covers the whole engine and orders its sends. Inside it, the
 * flow's lock keeps the fast path out; that one is never held across a system
 * call, since XDP gives up on it after a few tries.
 *
 * May use: lib/transport, lib/math, control/rank.
 */
#ifndef INA_LIB_TRANSPORT_UDP_ENGINE_H
#define INA_LIB_TRANSPORT_UDP_ENGINE_H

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
	char ifname[IF_NAMESIZE];
	struct ina_affinity affinity;
	char agent_path[128];
	struct ina_user_endpoints endpoints;
	struct ina_own_agent *own_agent; /* for those, in place of inad */
	struct ina_addr local;
	size_t memory_bytes;
	int udp, timer;
	int agent, memory_fd; /* -1 without */
	bool wants_agent; /* reconnect to inad if the connection is lost */
	u64 agent_retry_at;
	pid_t agent_pid; /* 0 if it is not known */
	bool idle; /* the ranks will share memory, so the flow opens without inad */
	bool wants_fast_path, fast;
	bool stop;
	pthread_t thread;
	pthread_mutex_t mutex;
	u64 armed_at;
	u32 progress; /* futex; changes when a waiter has something to see */
	u32 waiters;
	bool delegated; /* callers leave all receiving to the thread */
	bool busy_polling; /* a caller is about to look at the flow again */
	bool caller_sleeps; /* on the socket, and has @in to itself */
	bool shut; /* the socket is shut for reading; poll() is of no use */
	bool watches_ports; /* ICMP errors are on */
	struct ina_ranks closed; /* ranks whose port they have reported closed */
	u64 contended_until; /* no caller busy-polls before then */
	u64 standby_until;
	struct ina_host host;
	struct ina_inbox in;
	struct ina_outbox out;
	u32 out_bytes;
	u8 out_data[INA_ENGINE_OUT_BYTES] __attribute__((__aligned__(64)));
	u8 in_data[INA_INBOX_BATCHES][INA_BATCH_BUFFER];
};

#endif /* INA_LIB_TRANSPORT_UDP_ENGINE_H */
