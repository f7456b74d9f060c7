/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A network, its faults and the messages that its jobs send. */
#ifndef INA_SIM_CONFIG_SCENARIO_H
#define INA_SIM_CONFIG_SCENARIO_H

#include <core/switch/switch.h>
#include <core/tunables.h>
#include "policy.h"

#define SIM_TENANCIES 4
#define SIM_RESULTS 64

/* Probabilities for each packet on each link, from 0 to 1. */
struct sim_faults {
	double loss, duplication, reordering, corruption;
	u64 lateness; /* of a reordered packet; 0: any, up to many time-outs */
};

/* The groups that hosts' configs name. */
enum sim_labels {
	SIM_LABELS_TREE, /* the switches above each */
	SIM_LABELS_SOME, /* the same, but a third of the hosts name none */
	SIM_LABELS_FINER, /* the same, and one of two groups in its rack */
	SIM_LABELS_RANDOM,
	SIM_LABELLINGS
};

struct sim_scenario {
	u64 seed;
	u32 jobs, ranks; /* each rank of each job has a host */

	u32 dedicated; /* the last so many ranks of a job only reduce */

	/* The network: one switch, or @racks of them under a spine. */
	u32 racks;
	u32 pods; /* switches between several racks and the spine */
	u32 slots; /* in each endpoint; 0: there are none */
	u32 traces_per_slot; /* 0: as many as inad has */
	u32 room; /* packets that an endpoint can hold; 0: any number */
	u32 results; /* results that an endpoint keeps; 0: SIM_RESULTS */
	u32 one_armed; /* so many spare hosts merge, and the switch does not */
	double gbps;
	u64 delay; /* of a link */
	u32 queue, ecn_queue; /* packets that a link holds, and marks above */
	u32 mtu;
	struct sim_faults faults;
	u64 restart_gap; /* mean time between restarts of an endpoint; 0: never */

	/* How jobs share the slots. Job j has tenancy j modulo SIM_TENANCIES. */
	enum study_policy policy;
	struct ina_tenancy tenancy[SIM_TENANCIES];

	/* The order in which floats are added. */
	enum sim_labels labels;
	bool planned; /* each reducer has groups of its own; none is one-armed */

	/* The hosts. */
	double batch_share; /* the share of hosts that send GSO batches */
	u32 staged; /* a reducer's buffers, at least one a rank; 0: all */
	double fast_share; /* the share of hosts with the fast path */
	double fast_misses; /* how often that finds the lock busy */
	bool fast_grows; /* it can make a frame longer, which veth cannot */
	u64 wake_delay; /* from a packet's arrival until the owner has it */
	struct ina_tunables tune;
	u32 window; /* W at most, a power of two; a small one reuses entries */
	bool wrap; /* sequence numbers start just before they wrap */

	/* The work. Each message has an operation and a width of its own. */
	u32 messages, in_flight;
	u32 least_bytes, most_bytes;
	u32 kinds; /* a bit for each enum ina_message_kind to draw from; 0: allreduce */
	double float_share; /* of the messages */
	double zero_share; /* of their words are zeros, in runs */
	bool zeros_alike; /* and in the same places on all ranks */
	bool exact_floats; /* their sums have the same bits in any order */
	/* The share of eligible messages that lie outside the ring. */
	double buffer_share;
	u64 jitter; /* a rank waits up to so long before each message */
	u64 share_gap; /* between new reducer tables, at first; 0: never */

	/* Optional. Sees each packet as it is sent; false loses it. */
	bool (*filter)(void *context, u32 from, u32 to,
		       const struct ina_packet *packet, u32 size);
	/* Optional. Sees each undamaged packet just before @node takes it. */
	void (*watch)(void *context, u32 node, const struct ina_hdr *hdr);
	/* Optional. May change what a host posts. */
	void (*edit)(void *context, u32 host, u32 index,
		     struct ina_message *message);
	void *context;
};

/**
 * sim_default() - a scenario to start from
 * @seed: its seed
 *
 * Return: one job of 8 ranks and one switch, on clean links of 10 Gbit/s.
 */
struct sim_scenario sim_default(u64 seed);

/**
 * sim_messages() - how many messages a host posts
 * @scenario: the scenario
 * @host: the host's node
 *
 * Return: 0 for a dedicated reducer.
 */
u32 sim_messages(const struct sim_scenario *scenario, u32 host);

/**
 * sim_senders() - how many of a job's ranks send messages
 * @scenario: the scenario
 */
u32 sim_senders(const struct sim_scenario *scenario);

/**
 * sim_span_bytes() - the bytes of the ring that one message may take
 * @scenario: the scenario
 */
u32 sim_span_bytes(const struct sim_scenario *scenario);

/**
 * sim_ring_bytes() - the size of a ring that holds all messages in flight
 * @scenario: the scenario
 */
u32 sim_ring_bytes(const struct sim_scenario *scenario);

/**
 * sim_partition_slots() - one job's slots under a policy that partitions them
 * @scenario: the scenario
 */
u32 sim_partition_slots(const struct sim_scenario *scenario);

#endif /* INA_SIM_CONFIG_SCENARIO_H */
