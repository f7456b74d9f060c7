/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The simulator's state, shared by its parts. */
#ifndef INA_SIM_WORLD_H
#define INA_SIM_WORLD_H

#include "sim.h"

#define SIM_PORT 0x1111

struct sim_packet {
	u32 from, to; /* nodes */
	u32 size;
	bool ce, damaged;
	struct sim_packet *next; /* among the spare ones */
	/* Only @size bytes are allocated; in a study, only the header. */
	struct ina_packet data;
};

struct sim_link {
	double free_at, byte_time;
	double mark_at, drop_at; /* waits in its queue */
	u64 payload_bytes;
};

/* The caller's memory of one message; NULL where that is in the ring. */
struct sim_buffers {
	u8 *send, *recv; /* from malloc(), and maybe the same */
	u32 skew; /* the message begins so far into them */
	u32 bytes;
	u32 until; /* @recv stays until so many messages are received */
};

struct sim_host {
	struct ina_host host;
	struct sim_buffers *buffers; /* for each message */
	bool fast, dead, closed;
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
	struct sim_due *due; /* one for each message in flight */
	struct ina_labels *labels; /* of the ranks that send, as they agree */
	bool planned; /* at the endpoints, now */
	/* Slots: held now in all endpoints, and times nanoseconds so far. */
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
	struct ina_tenants tenants;
	struct ina_packet *results; /* a ring */
	u32 made;
	struct sim *sim;
	u32 node, sender;
	u64 down_until;
	struct sim_table *table; /* for each job */
};

/* Hosts come first, then one-armed endpoints, racks, pods and the root. */
struct sim_node {
	u32 parent, job;
	u32 linked_as; /* the node whose links it uses; another, for a further lane */
	struct sim_link up, down;
	struct sim_host *host;
	struct sim_rank *rank;
	struct sim_endpoint *endpoint;
};

typedef void sim_handler(struct sim *sim, u32 node, struct sim_packet *packet);

struct sim_event {
	sim_handler *handler;
	struct sim_packet *packet;
	u32 node;
	u32 next; /* in its nanosecond, or among the free ones; 0 ends a list */
};

#define SIM_WHEEL (1 << 16)

/* Events of the next SIM_WHEEL ns are on a wheel, and later ones in a heap. */
struct sim_agenda {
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
	struct sim_agenda agenda;
};

/* As on a real clock, 0 is long past. */
#define SIM_EPOCH (1000 * INA_MS)

/* sim.c */
/* A world of @scenario's jobs, whose ranks the caller may still change. */
struct sim *sim_begin(const struct sim_scenario *scenario);
/* Adds the network and the endpoints, but no hosts. */
void sim_build(struct sim *sim);

/* events.c */
void *sim_alloc(size_t count, size_t size);
void *sim_resize(void *memory, size_t count, size_t size);
u64 sim_mix(u64 x);
u64 sim_random(struct sim *sim, u64 below);
bool sim_chance(struct sim *sim, double chance);
/* The handler, which runs at @at, then owns @packet. */
void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet);
/* Runs the next event, unless there is none until after @until. */
bool sim_step(struct sim *sim, u64 until);
void sim_agenda_free(struct sim_agenda *agenda);

/* network.c */
struct ina_addr sim_addr(u32 node);
struct sim_packet *sim_packet(u32 from, u32 to, const void *data, u32 size);
void sim_send(struct sim *sim, u32 from, u32 to, const struct ina_packet *data,
	      u32 size);
void sim_send_header(struct sim *sim, u32 from, u32 to,
		     const struct ina_hdr *hdr, u32 len);
void sim_packet_free(struct sim *sim, struct sim_packet *packet);
/* The bytes that a datagram of @size takes on a link. */
u32 sim_wire_bytes(u32 size);
void sim_link_init(const struct sim *sim, struct sim_link *link, double gbps);
void sim_arrive(struct sim *sim, u32 node, struct sim_packet *packet);
void sim_watch(const struct sim *sim, u32 node,
	       const struct sim_packet *packet);

/* endpoint.c */
void sim_endpoint_new(struct sim *sim, u32 node);
void sim_endpoint_free(struct sim_endpoint *endpoint);
void sim_endpoint_take(struct sim *sim, u32 node, struct sim_packet *packet);
/* Notes how many slots the job @index holds here now. */
void sim_count_slots(struct sim_endpoint *endpoint, u32 index);
/* Slots times nanoseconds that a job has held. */
double sim_held_time(const struct sim *sim, const struct sim_job *job);

/* headers.c */
void sim_take_header(struct sim_endpoint *endpoint,
		     const struct sim_packet *packet);
/* Sends what the core's switch has made of a study's floats. */
void sim_send_floats(struct sim_endpoint *endpoint, u32 to, struct ina_hdr hdr);

/* join.c */
/* The neighbour of the switch @node that @host lies behind. */
u32 sim_toward(const struct sim *sim, u32 node, u32 host);
/* What inad does for a job whose ranks have joined: it fills the tables. */
void sim_table(struct sim *sim, u32 node, u32 job);
void sim_tables(struct sim *sim, u32 job);
/* The routes that inad would give @flow; returns how many endpoints they use. */
u32 sim_routes(const struct sim *sim, const struct ina_flow *flow,
	       u8 route[INA_COLUMNS_MAX]);
/* The node that a host's @way leads to. */
u32 sim_way(const struct sim *sim, u32 node, u32 way);
/* Both, for a host whose flow has started. */
void sim_join(struct sim *sim, u32 node);

/* groups.c */
/* The groups that @host's config names. */
struct ina_labels sim_labels(const struct sim *sim, u32 host);
/* Those of each rank that sends, as the job is to agree on them. */
void sim_job_labels(const struct sim *sim, const struct sim_job *job,
		    struct ina_labels *labels);
/* The groups in which the plan has @reducer add, as labels and as a layout. */
void sim_plan_labels(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_labels *labels);
void sim_plan_layout(const struct sim *sim, const struct sim_job *job,
		     u32 reducer, struct ina_layout *layout);
/* Gives a host whose flow has started the plan's groups, or takes them back. */
void sim_plan_host(struct sim *sim, u32 node, bool planned);
/* Adds the plan to a table that has its neighbours. */
void sim_plan_table(const struct sim *sim, const struct sim_job *job,
		    struct sim_table *table);

/* lanes.c */
/* A study in which each lane is a job: the first lanes, and then all others. */
struct study *study_split_lanes(const struct study *study);
/* Puts the hosts of further lanes on the links of their first. */
void sim_join_lanes(struct sim *sim, const struct study *study);
/* Turns the result of such a study into that of @study. */
void study_add_up_lanes(const struct study *study, struct study_result *result);

/* check.c */
u64 study_all_slots(const struct study_network *network);

/* policy.c */
void sim_policy_table(const struct sim *sim, u32 job,
		      struct ina_switch_job *table);
void sim_policy_flow(const struct sim *sim, struct ina_flow *flow);

/* rank.c */
void sim_rank_new(struct sim *sim, u32 node);
void sim_rank_free(struct sim_rank *rank);
void sim_rank_run(struct sim *sim, u32 node);
void sim_rank_take(struct sim *sim, u32 node, struct sim_packet *packet);

/* training.c */
void sim_training_begin(struct sim *sim, u32 node);
/* Lets a worker receive, compute and post. True if it posted something. */
bool sim_train(struct sim *sim, u32 node);

/* host.c */
void sim_host_new(struct sim *sim, u32 node);
void sim_host_free(struct sim *sim, struct sim_host *host);
void sim_host_take(struct sim *sim, u32 node, struct sim_packet *packet);
void sim_host_run(struct sim *sim, u32 node);

/* memory.c */
/* Memory whose flow is all zeros. */
struct ina_memory *sim_memory_get(u32 node);
void sim_memory_put(struct ina_memory *memory);

/* words.c */
/* A message's seed, with the scenario's zeros written into its top byte. */
u64 sim_seed_with_zeros(const struct sim_scenario *scenario, u64 seed);
/* Whether @rank's part of the message that has @seed is zero at byte @at. */
bool sim_is_zero(u64 seed, u32 rank, u32 at);
/* Writes @rank's part of the message that has @seed, in whole u64s. */
void sim_words(u64 *to, u32 bytes, u64 seed, u32 rank);
/* Combines @rank's part into @to, as @message says. */
void sim_words_combine(u64 *to, const struct ina_message *message, u64 seed,
		       u32 rank);

/* floats.c */
struct sim_floats {
	const struct ina_message *message;
	u64 seed;
	u32 ranks;
	const struct ina_labels *labels; /* of each */
	bool exact; /* all words are -1, 0 or 1 */
};

/* Write @rank's words, and what all ranks' come to. */
void sim_floats_of(void *to, const struct sim_floats *floats, u32 rank);
void sim_floats_result(void *to, const struct sim_floats *floats);
/* Whether @set, which is not empty, is one rank or one group by @labels. */
bool sim_is_group(const struct ina_labels *labels, u32 ranks,
		  const struct ina_ranks *set);

/* results.c */
/* Writes @rank's part of a message; @to has room for whole u64s. */
void sim_contribution(const struct sim *sim, u64 *to,
		      const struct ina_message *message, u64 seed, u32 rank);
/* Whether @got is what @node's message number @index must leave in its place. */
bool sim_result_right(struct sim *sim, u32 node, u32 index,
		      const struct ina_message *message, const void *got);

/* work.c */
u64 sim_message_seed(const struct sim *sim, u32 node, u32 index);
/* What one message may take of the ring. */
u32 sim_span_bytes(const struct sim_scenario *scenario);
u32 sim_ring_bytes(const struct sim_scenario *scenario);
/* Lets the application receive, post and close. True if it did something. */
bool sim_work(struct sim *sim, u32 node);
void sim_buffers_free(struct sim_buffers *buffers);

#endif /* INA_SIM_WORLD_H */
