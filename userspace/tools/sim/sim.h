/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A packet simulator over the protocol core. Real packets with real payloads
 * cross a tree of links, and every result is checked. All chance comes from the
 * seed, so a run can be repeated exactly.
 */
#ifndef INA_SIM_H
#define INA_SIM_H

#include <core/switch/endpoint.h>
#include <core/owner/host.h>

#include "study.h"

#define SIM_TENANCIES 4
#define SIM_RESULTS 64

struct sim;

/* Chances for each packet on each link, from 0 to 1. */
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
	u32 results; /* that an endpoint keeps; 0: SIM_RESULTS */
	u32 one_armed; /* so many spare hosts merge, and the switch does not */
	double gbps;
	u64 delay; /* of a link */
	u32 queue, ecn_queue; /* packets that a link holds, and marks above */
	u32 mtu;
	struct sim_faults faults;
	u64 restart_gap; /* mean time between restarts of an endpoint; 0: never */

	/* How jobs share it. Job j has tenancy j modulo SIM_TENANCIES. */
	enum study_policy policy;
	struct ina_tenancy tenancy[SIM_TENANCIES];

	/* The order in which floats are added. */
	enum sim_labels labels;
	bool planned; /* each reducer has groups of its own; none is one-armed */

	/* The hosts. */
	double batch_share; /* that send a block with one call */
	u32 staged; /* a reducer's buffers, at least one a rank; 0: all */
	double fast_share; /* that have the fast path */
	double fast_misses; /* chance that it finds the flow's lock busy */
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
	double buffer_share; /* of those that can, lie in the caller's buffers */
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

/* Hosts are numbered from 0, job by job, and endpoints follow them. */
struct sim_outcome {
	struct ina_info info;
	struct ina_fault fault;
	char error[INA_ERROR_BYTES];
	u32 received, wrong; /* messages */
	u64 opened_at, received_at;
	u64 payload_sent, payload_received; /* bytes on the host's link */
	u32 most_slots; /* that its job held at once in one endpoint */
	bool finished;
};

/* One job of 8 ranks and one switch, on clean links of 10 Gbit/s. */
struct sim_scenario sim_default(u64 seed);

/* How many messages a host posts. */
u32 sim_messages(const struct sim_scenario *scenario, u32 host);

/* These end the program if memory runs out. */
struct sim *sim_new(const struct sim_scenario *scenario);
void sim_free(struct sim *sim);
/* Runs for @span ns at most. Returns true if every live host has finished. */
bool sim_run(struct sim *sim, u64 span);

void sim_outcome(struct sim *sim, u32 host, struct sim_outcome *outcome);
struct ina_switch_counters sim_switch_counters(const struct sim *sim);
/* Bytes of payload that the busiest direction of any rack's uplink carried. */
u64 sim_uplink_bytes(const struct sim *sim);

/* Gives a host's link another rate, each way. */
void sim_set_rate(struct sim *sim, u32 host, double gbps);
/* The host falls silent for good. */
void sim_kill(struct sim *sim, u32 host);
/* The application posts nothing for @span ns; its owner still answers. */
void sim_stall(struct sim *sim, u32 host, u64 span);
void sim_abort(struct sim *sim, u32 host);
/* Gives a host whose flow has started a reducer table, as inad would. */
void sim_share(struct sim *sim, u32 host, const u8 reducer[INA_COLUMNS_MAX]);
/* All endpoints lose their state, and take no packet for @span ns. */
void sim_restart_endpoints(struct sim *sim, u64 span);
/* Hands a datagram to a host or an endpoint, as if @from had sent it. */
void sim_inject(struct sim *sim, u32 from, u32 to, const void *data, u32 size);

#endif /* INA_SIM_H */
