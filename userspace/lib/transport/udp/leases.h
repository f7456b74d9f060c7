/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One flow's leases at the endpoints of INA_ENDPOINTS: the joiner's side of
 * control/rank/join_abi.h. One thread at a time may use them, and no call blocks.
 */
#ifndef INA_LIB_TRANSPORT_UDP_LEASES_H
#define INA_LIB_TRANSPORT_UDP_LEASES_H

#include "control/rank/join_abi.h"
#include "control/rank/user_endpoints.h"

struct ina_lease {
	struct ina_addr endpoint; /* with its port for fragments */
	struct join_session session;
	u64 due, gap;
	u64 answered; /* the counter in the last answer */
	u32 wrong_keys; /* how often it has said so; this picks the next key */
	u64 key_changed_after; /* the session's counter then */
	u32 refusal; /* enum join_status */
	u32 jobs; /* at the endpoint, by its last answer; 0 before one */
};

struct ina_leases {
	/* Set by the holder, which zeroes the rest. */
	int udp;
	struct join_message claim;
	const struct ina_user_endpoints *list; /* for its keys */

	u32 count;
	struct ina_lease of[INA_ENDPOINTS_MAX];
};

/**
 * ina_leases_set() - join exactly these endpoints, and leave the others
 * @leases: ends up in the order of @endpoint, and keeps those that it has
 * @endpoint: all different
 * @count: up to INA_ENDPOINTS_MAX
 */
void ina_leases_set(struct ina_leases *leases, const struct ina_addr *endpoint,
		    u32 count);

/**
 * ina_leases_renew() - send the joins that are due
 * @leases: the flow's
 * @now: in nanoseconds
 *
 * Return: when to call again, or INA_NEVER.
 */
u64 ina_leases_renew(struct ina_leases *leases, u64 now);

/**
 * ina_leases_receive() - take one datagram from the socket, if it has any
 * @leases: call ina_leases_renew() next
 * @now: in nanoseconds
 */
void ina_leases_receive(struct ina_leases *leases, u64 now);

#endif /* INA_LIB_TRANSPORT_UDP_LEASES_H */
