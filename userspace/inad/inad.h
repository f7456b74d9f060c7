/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * inad is the host agent, the switch endpoint, or both. main.c reads the options and
 * starts the parts. They are layers, and each uses only those below it:
 *
 *	server/		takes requests and joins; writes reports and metrics
 *	load/		measures the rate of a path
 *	host/		the host agent: routes and the fast path for each flow
 *	switch/		the switch endpoint: jobs, leases and worker threads
 *	joins/		the join protocol, and plans
 *	connection/	listeners, and connections of untrusted clients
 *	xdp/		loads and attaches the XDP programs
 *	net/		network namespaces and route lookups
 *	log/		the rate-limited log
 *
 * Everything runs on the main thread's event loop (util/loop.h) and takes no lock,
 * unless its header says otherwise. The other threads are those of switch/worker/,
 * load/load_lane.c and connection/passed_fd.c.
 *
 * May use: control, inad.
 */
#ifndef INA_INAD_INAD_H
#define INA_INAD_INAD_H

#include <stdio.h>

#include <control/rank/agent_abi.h>
#include <core/types.h>

/* Formats a reason for the user into a buffer of INA_REASON_BYTES. */
#define set_reason(reason, ...) snprintf(reason, INA_REASON_BYTES, __VA_ARGS__)

static inline int compare_u64(const void *a, const void *b)
{
	u64 x = *(const u64 *)a, y = *(const u64 *)b;

	return (x > y) - (x < y);
}

#endif /* INA_INAD_INAD_H */
