/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_LAB_INTERNAL_H
#define INA_LAB_INTERNAL_H

#include <net/if.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/types.h>

#include <util/clock.h>
#include <util/must.h>

#include "lab.h"

#define LAB_PORTS "23000-23999"
#define LAB_ROOT_PORT 23002
#define LAB_HOST_INTERFACE "eth0"
#define LAB_BRIDGE "br0"
#define LAB_MS 1000000ULL
/* A shaper makes up for a late timer only as far as its burst goes. */
#define LAB_BURST_US 2500

enum node_role {
	NODE_HOST,
	NODE_SWITCH,
	NODE_ENDPOINT,
	NODE_WIRE
};

struct node {
	char name[LAB_NAME_BYTES];
	enum node_role role;
	struct node *parent; /* the switch above it in the default tree */
	bool merges; /* unless the lab has no switch endpoints at all */
	double aggregate_gbps; /* 0: no limit */
	double capacity; /* in host links, if hosts use it one-armed */
	uint32_t index, ports; /* in the cluster, if there is one */
	uint16_t number; /* the low bits of its IP and Ethernet addresses */
	char address[INET6_ADDRSTRLEN];
	int netns;
	struct mnl_socket *netlink;
	int interface; /* the index of the one that has the address */
	pid_t daemon;
};

/* A link between two nodes. In a tree, the first end is the lower. */
struct edge {
	char name[IF_NAMESIZE]; /* in the wire */
	struct node *end[2];
	char port[2][IF_NAMESIZE];
	uint64_t rate[2]; /* toward that end, in bit/s; 0: not shaped */
	unsigned int wire_port[2]; /* the index of what sends to that end */
	struct link *link[2]; /* while the network is being built */
};

struct lab {
	const struct lab_config *config;
	struct node *node; /* hosts come first, by job and rank */
	unsigned int nodes; /* those with an address */
	struct node *wire; /* follows them, unless links are plain */
	struct node **by_index;
	struct edge *edge;
	unsigned int edges;
};

#define for_each_node(n, lab) \
	for (struct node *n = (lab)->node; n < (lab)->node + (lab)->nodes; n++)

#define for_each_edge(e, lab) \
	for (struct edge *e = (lab)->edge; e < (lab)->edge + (lab)->edges; e++)

struct node_ip {
	int family;
	unsigned int size, prefix;
	uint8_t byte[16];
};

/* topology.c */
void topology_plan(struct lab *lab, const struct lab_config *config);
struct node_ip node_ip(const struct lab *lab, const struct node *node);
struct node *topology_add_node(struct lab *lab, enum node_role role,
			       uint16_t number, const char *name);

/* fabric.c: the same from a cluster, its routes, its file and its plan. */
void fabric_plan(struct lab *lab);
void fabric_route(const struct lab *lab);
void fabric_describe(const struct lab *lab);
void fabric_apply(const struct lab *lab);

/* network.c */
void network_build(struct lab *lab);

/* delay.c: leaves the caller in the wire. */
void delay_line_start(const struct lab *lab);

/* link.c: one end of a veth pair, or a bridge. */
struct link {
	struct node *node;
	char name[IF_NAMESIZE];
	int index;
	int bridge; /* the index of its bridge, or 0 */
};

void link_open_netlink(struct node *node);
void link_close_netlink(struct node *node);
void link_add_bridge(const struct link *bridge, bool learning);
void link_add_veth(const struct link *a, const struct link *b,
		   unsigned int mtu);
void link_set_up(const struct link *link);
void link_set_address(const struct link *link, struct node_ip ip);
void link_add_neighbour(const struct link *link, const struct node *neighbour,
			struct node_ip ip);
void link_add_route(const struct link *link, struct node_ip to,
		    struct node_ip via);
void link_enable_gro(const struct link *link);
void link_stop_segmentation(const struct link *link);
void link_forbid_aggregates(const struct link *link);
void link_shape(const struct link *link, uint64_t rate, uint32_t burst,
		uint32_t queue);
void link_wait_running(const struct link *link);

/* queue.c */
struct queue {
	uint64_t rate; /* bit/s */
	uint64_t idle_at; /* when it will have sent all that it holds */
};

void queue_add_qdisc(const struct lab_config *config, const struct link *link,
		     uint64_t rate);
/*
 * Returns when the link will have sent @frame, or 0 if the queue drops it.
 * May mark it. The IP header in @frame is aligned.
 */
uint64_t queue_admit(const struct lab_config *config, struct queue *queue,
		     void *frame, unsigned int size, uint64_t now);

/* napi.c: gives @link a thread on one core. Leaves the caller in its node. */
void napi_place(const struct link *link, unsigned int turn);

/* directory.c */
void directory_mount(void);
void directory_add_node(const struct node *node);
FILE *directory_create(const char *node, const char *file, mode_t mode);
void directory_close(FILE *file);
void node_enter(const char *node);

/* daemon.c */
void daemons_start(struct lab *lab);
void daemon_note_exit(struct lab *lab, pid_t pid, int status);

/* launcher.c */
void launcher_prepare(const struct lab *lab);
/* Does nothing in a lab without a launcher. */
void launcher_name_host(const char *node);
void launcher_set_environment(const struct lab *lab, unsigned int host);

/* ranks.c */
int ranks_run(struct lab *lab, char **command);

/* relay.c: a rank's stdout or stderr, on its way to the lab's own. */
struct relay {
	int from; /* -1 after the end */
	int to;
	char *line;
	size_t used, size;
};

/* Returns the descriptor for the rank to write to. */
int relay_open(struct relay *relay, int to);
/* Returns whether there may be more to read at once. */
bool relay_pump(struct relay *relay);
void relay_close(struct relay *relay);

/* process.c */
/* Fills @text with hexadecimal digits and a final NUL. */
void lab_random(char *text, size_t size);
char *lab_beside_program(const char *name);
void process_raise_file_limit(void);
pid_t process_fork(int orphan_signal);
void process_redirect(int from, int to);
_Noreturn void process_exec(char *const *command);
bool process_succeeds(char *const *command);
void process_kill_children(pid_t spared_session);
void process_report(const char *who, int status);
void process_catch_stop_signals(void);
int process_stop_signal(void);

#endif /* INA_LAB_INTERNAL_H */
