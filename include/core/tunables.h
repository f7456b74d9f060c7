/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one table of tunables. sysfs, netlink, the engine, the command line and the
 * simulator all derive their lists from it.
 */
#ifndef INA_CORE_TUNABLES_H
#define INA_CORE_TUNABLES_H

#include <core/types.h>

#define INA_DSCP_MAX 63

/**
 * ina_tos() - the IPv4 TOS or IPv6 traffic class of ina's packets
 * @dscp: up to INA_DSCP_MAX
 *
 * Return: @dscp with ECT(0).
 */
INA_INLINE u8 ina_tos(u32 dscp)
{
	return dscp << 2 | 2;
}

/* Those that can change while a flow runs: name, default, least, most, meaning. */
#define INA_FLOW_TUNABLES(X)                                                      \
	X(window_init, 50, 1, 1024, "first value of both windows, in fragments") \
	X(window_min, 4, 1, 1024, "least link window, in fragments")           \
	X(window_max, 1024, 1, 1024, "largest link window, in fragments")      \
	X(ecn_gain, 125, 1, 1000,                                              \
	  "weight of a round in the share of ECN marks, in thousandths")       \
	X(collision_gain, 125, 1, 1000,                                        \
	  "weight of a round in the share of collisions, in thousandths")      \
	X(collision_threshold, 100, 0, 1000,                                    \
	  "share of collisions that shrinks the aggregator window, in thousandths") \
	X(rto_min_us, 2000, 10, 1000000, "shortest time-out")          \
	X(rto_max_us, 250000, 1000, 1000000, "limit of its backoff")      \
	X(timeout_ms, 600000, 1, 2000000000, "longest wait for other ranks")   \
	X(linger_ms, 2000, 0, 60000, "quiet time that ends a close")           \
	X(dscp, 0, 0, INA_DSCP_MAX, "DSCP of a flow's packets")

/* Those that are read only when a flow is set up, or apply to the whole host. */
#define INA_HOST_TUNABLES(X) \
	X(port_min, 23000, 1024, 65535, "first UDP port")                      \
	X(port_max, 23999, 1024, 65535, "last UDP port")                       \
	X(ring_bytes, 4 << 20, INA_RING_MIN, INA_RING_MAX,                     \
	  "ring of a socket that sets none")                                   \
	X(user_memory_mib, 1024, 1, 1 << 20,                                   \
	  "memory of one user's flows in the module")

#define INA_TUNABLES(X) INA_FLOW_TUNABLES(X) INA_HOST_TUNABLES(X)

#define INA_TUNABLE_FIELD(name, value, least, most, text) u32 name;
struct ina_tunables {
	INA_TUNABLES(INA_TUNABLE_FIELD)
};

/* This many tunables, the first in the table, can be set for a single flow. */
#define INA_FLOW_TUNABLE_COUNT \
	(sizeof(struct { INA_FLOW_TUNABLES(INA_TUNABLE_FIELD) }) / sizeof(u32))

#define INA_TUNABLE_DEFAULT(name, value, least, most, text) .name = (value),
#define INA_TUNABLES_DEFAULT { INA_TUNABLES(INA_TUNABLE_DEFAULT) }

/*
 * The port range begins with a switch endpoint's ports for fragments and for joins.
 * The rest of its lower half is for a rank 0 whose job's number names its port. The
 * upper half is for ports that are picked: its last quarter for rank 0, the rest for
 * all other ranks. The three kinds are kept apart because a rank 0 announces its
 * port before it binds it, and cannot take another.
 */
#define INA_PORTS_LEAST 8
#define INA_PORT_SWITCH 0
#define INA_PORT_JOIN 1
#define INA_PORT_ROOTS 2

/**
 * ina_ports_valid() - check the port range
 * @tune: the tunables
 *
 * Return: true if it has at least INA_PORTS_LEAST ports.
 */
bool ina_ports_valid(const struct ina_tunables *tune);

/**
 * ina_first_rank_port() - where the upper half of the range begins
 * @tune: the tunables
 *
 * Return: its first port; the last is port_max.
 */
u32 ina_first_rank_port(const struct ina_tunables *tune);

/**
 * ina_pick_rank_port() - the next port to try, for a rank other than 0
 * @tune: tunables with a valid port range
 * @seed: a random number, the same in all attempts
 * @attempt: how many ports were found taken
 *
 * Return: each port of the upper half once, those of rank 0 last; then 0.
 */
u16 ina_pick_rank_port(const struct ina_tunables *tune, u32 seed, u32 attempt);

/**
 * ina_pick_root_port() - the next port to try, for a rank 0 that may take any
 * @tune: tunables with a valid port range
 * @seed: a random number, the same in all attempts
 * @attempt: how many ports were found taken
 *
 * Return: each port of rank 0's in the upper half, then each in the lower; then 0.
 */
u16 ina_pick_root_port(const struct ina_tunables *tune, u32 seed, u32 attempt);

/**
 * ina_root_port() - the port of rank 0, for a job that was given none
 * @tune: tunables with a valid port range
 * @job: the job's number
 *
 * Return: a port in the lower half of the range.
 */
u32 ina_root_port(const struct ina_tunables *tune, u32 job);

#endif /* INA_CORE_TUNABLES_H */
