/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The simulated world. This header has its state, which the layers above share.
 * events.c keeps time, random.c draws from the seed, and network.c carries
 * packets over a tree of links with queues and faults. A packet that has reached
 * its destination goes to that node's receive handler.
 *
 * May use: tools/sim/config.
 */
#ifndef INA_SIM_NET_WORLD_H
#define INA_SIM_NET_WORLD_H

#include <core/owner/host.h>
#include <core/switch/endpoint.h>
#include <tools/sim/config/scenario.h>
#include <tools/sim/config/study.h>

#define SIM_PORT 0x1111

struct sim_packet {
	u32 from, to; /* nodes */
	u32 size;
	bool ce, damaged;
	struct sim_packet *next; /* in the list of free packets */
	/* Only @size bytes are allocated; in a study, only the header. */
	struct ina_packet data;
};

struct sim_link {
	double free_at, byte_time;
	double mark_at, drop_at; /* queueing delays, in ns */
	u64 payload_bytes;
};

/* The caller's memory of one message; NULL where that is in the ring. */
struct sim_buffers {
	u8 *send, *recv; /* from malloc(), and maybe the same */
	u32 skew; /* the message's offset in them, to misalign it */
	u32 bytes;
	u32 until; /* @recv stays until so many messages are received */
};

struct sim_host {
	struct ina_host host;
	struct sim_buffers *buffers; /* for each message */
	bool fast, dead, closed;
	bool batches; /* it sends GSO batches */
	u64 armed_at;
	u64 post_at; /* the application's next message is ready */
	u32 posted, received, wrong;
	u64 opened_at, received_at;
};

/* A rank in a study. With integers it has a flow's state, but no ring or store. */
struct sim_rank {
	struct ina_flow *flow;
	struct ina_host *owner; /* with floats, which only an owner can add */
	u64 armed_at;
	double byte_time, send_at; /* of a straggler that sends slowly */
	/* The application. It counts layers from the back. */
	u64 delay;
	u32 iteration;
	struct sim_cursor {
		u32 layer;
		u64 bytes;
	} posted, received;
	u64 in_ring;
	bool ring_full;
	u64 post_at; /* the next gradient is ready */
	u64 forward; /* the time for the layers received */
	u64 end_at; /* of this iteration, as far as is known */
};

struct sim_job {
	u32 first, ranks, dedicated; /* its hosts */
	struct ina_tenancy tenancy;
	u64 token; /* 0 until a rank has joined */
	struct ina_ranks joined;
	struct sim_expected *due; /* one for each message in flight */
	struct ina_labels *labels; /* of the ranks that send, as they agree */
	bool planned; /* at the endpoints, now */
	/* Slots held now in all endpoints, and their integral over time in ns. */
	u32 held, most_held;
	u64 held_since;
	double held_time;
	/* In a study. */
	u32 working;
	u64 end_at;
	u64 forward; /* through all layers */
	double held_time_at_end;
	double computation, communication; /* of an iteration at full speed */
};

/* One job at one endpoint. */
struct sim_table {
	struct ina_served_job served;
	struct ina_layout *planned; /* for each reducer */
	u32 held; /* slots, as last seen */
	u32 node[INA_RANKS_MAX]; /* for each neighbour */
};

struct sim_endpoint {
	struct ina_switch sw;
	void *memory; /* of its slots and traces */
	struct ina_tenants tenants;
	struct ina_packet *results; /* a ring */
	u32 made;
	struct sim *sim;
	u32 node, sender;
	u64 down_until;
	struct sim_table *table; /* for each job */
};

typedef void sim_handler(struct sim *sim, u32 node, struct sim_packet *packet);

/* Hosts come first, then one-armed endpoints, racks, pods and the root. */
struct sim_node {
	u32 parent, job;
	u32 linked_as; /* the node whose links it uses; another, for a further lane */
	struct sim_link up, down;
	/* Takes a packet for this node, and owns it. NULL if the node only forwards. */
	void (*receive)(struct sim *sim, u32 node, struct sim_packet *packet);
	struct sim_host *host;
	struct sim_rank *rank;
	struct sim_endpoint *endpoint;
};

struct sim_event {
	sim_handler *handler;
	struct sim_packet *packet;
	u32 node;
	u32 next; /* in its nanosecond, or among the free ones; 0 ends a list */
};

#define SIM_WHEEL (1 << 16)

/* Events of the next SIM_WHEEL ns are on a wheel, and later ones in a heap. */
struct sim_event_queue {
	struct sim_event *event;
	u32 room, free, on_wheel;
	struct {
		u32 first, last;
	} *wheel; /* SIM_WHEEL of them, which count only where @busy says so */
	u64 busy[SIM_WHEEL / 64], busy_words[SIM_WHEEL / 64 / 64];
	struct sim_later {
		u64 at, order;
		u32 event;
	} *heap;
	u32 in_heap;
	u64 order;
};

struct sim {
	struct sim_scenario scenario;
	const struct study *study; /* if set, packets have no payload */
	u64 now, random;
	u64 events, drops;
	/* The faults that did happen. */
	u64 lost, duplicated, reordered, corrupted, restarts, fast_misses;
	u64 sent_again; /* datagrams that were written once for several ranks */
	struct sim_packet *spare;
	struct sim_node *node;
	u32 nodes, hosts, root;
	u32 first_pod; /* the node after the last rack */
	u32 running; /* hosts neither finished nor dead; in a study, jobs */
	struct sim_job *job;
	struct sim_event_queue queue;
};

/* Simulated time starts here, since the core takes a time of 0 for long past. */
#define SIM_EPOCH (1000 * INA_MS)

#endif /* INA_SIM_NET_WORLD_H */
