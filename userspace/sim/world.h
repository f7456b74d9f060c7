/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The simulator's state, shared by its parts. */
#ifndef INA_SIM_WORLD_H
#define INA_SIM_WORLD_H

#include "sim.h"

#define SIM_PORT 0x1111

struct sim_packet {
	u32 from, to; /* nodes */
	u32 size;
	bool ce;
	struct ina_packet data; /* only @size bytes are allocated */
};

struct sim_link {
	u64 free_at;
	u64 payload_bytes;
};

struct sim_host {
	struct ina_host host;
	bool fast, dead, closed;
	u64 armed_at;
	u64 post_at; /* the application's next message is ready */
	u32 posted, received, wrong;
	u64 opened_at, received_at;
};

struct sim_job {
	u64 token; /* 0 until a rank has joined */
	struct ina_ranks joined;
};

/* One job at one endpoint. */
struct sim_table {
	struct ina_switch_job job;
	u32 node[INA_RANKS_MAX]; /* for each neighbour */
};

struct sim_endpoint {
	struct ina_switch sw;
	struct sim *sim;
	u32 node, sender;
	u64 down_until;
	struct sim_table *table; /* for each job */
};

/* Hosts come first, then one-armed endpoints, then racks, then the root. */
struct sim_node {
	u32 parent;
	struct sim_link up, down;
	struct sim_host *host;
	struct sim_endpoint *endpoint;
};

typedef void sim_handler(struct sim *sim, u32 node, struct sim_packet *packet);

struct sim_event {
	u64 at, order;
	sim_handler *handler;
	u32 node;
	struct sim_packet *packet;
};

struct sim {
	struct sim_scenario scenario;
	u64 now, random;
	struct sim_event *heap;
	size_t events, room;
	u64 order;
	struct sim_node *node;
	u32 nodes, hosts, root;
	u32 running; /* hosts neither finished nor dead */
	struct sim_job *job;
};

/* events.c */
void *sim_alloc(size_t count, size_t size);
u64 sim_mix(u64 x);
u64 sim_random(struct sim *sim, u64 below);
bool sim_chance(struct sim *sim, double chance);
/* The handler, which runs at @at, then owns @packet. */
void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet);
/* Runs the next event, unless there is none until after @until. */
bool sim_step(struct sim *sim, u64 until);

/* network.c */
struct ina_addr sim_addr(u32 node);
struct sim_packet *sim_packet(u32 from, u32 to, const void *data, u32 size);
void sim_send(struct sim *sim, u32 from, u32 to, const struct ina_packet *data,
	      u32 size);
void sim_arrive(struct sim *sim, u32 node, struct sim_packet *packet);

/* endpoint.c */
void sim_endpoint_new(struct sim *sim, u32 node);
void sim_endpoint_free(struct sim_endpoint *endpoint);
void sim_endpoint_take(struct sim *sim, u32 node, struct sim_packet *packet);
/* What inad does for a host whose flow has started: joins and routes. */
void sim_join(struct sim *sim, u32 node);

/* host.c */
void sim_host_new(struct sim *sim, u32 node);
void sim_host_free(struct sim *sim, struct sim_host *host);
void sim_host_take(struct sim *sim, u32 node, struct sim_packet *packet);
void sim_host_run(struct sim *sim, u32 node);

/* work.c */
u32 sim_ring_bytes(const struct sim_scenario *scenario);
/* Lets the application receive, post and close. True if it did something. */
bool sim_work(struct sim *sim, u32 node);

#endif /* INA_SIM_WORLD_H */
