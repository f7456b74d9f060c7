// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Namespaces and the links between them. A plain link is one veth pair. XDP's
 * frames pass neither qdiscs nor nftables on the node that sends them, so a
 * shaped or lossy link goes through a bridge of its own in the wire:
 *
 *     host3    |               wire               |  switch0
 *      eth0 ---+-- host3-down [host3] host3-up ---+-- host3 [br0]
 *
 * With a delay line, delay.c does the work of those bridges.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <net/ethernet.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "internal.h"

#define UNMARKED_BURST_PACKETS 16
/* All namespaces share one neighbour table, of 1024 learnt entries by default. */
#define LEARNING_NODES_MAX 20
#define LINKS_FOR_EACH_EDGE 5
#define LOOPBACK 1

struct network {
	struct lab *lab;
	struct link *link;
	unsigned int links;
};

/* A kernel without IPv6 or bridge netfilter needs none of their settings. */
static void set_sysctl(const char *name, const char *value)
{
	char *path = must_format("/proc/sys/net/%s", name);
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 ? errno != ENOENT : write(fd, value, strlen(value)) < 0)
		err(1, "cannot set %s", path);
	if (fd >= 0)
		close(fd);
	free(path);
}

/* Leaves the caller in the new namespace. */
static void add_namespace(const struct lab *lab, struct node *node)
{
	bool ipv6 = lab->config->ipv6 && node->role != NODE_WIRE;

	if (unshare(CLONE_NEWNET))
		err(1, "cannot make a network namespace for %s", node->name);
	node->netns = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	if (node->netns < 0)
		err(1, "cannot open the network namespace of %s", node->name);

	set_sysctl("bridge/bridge-nf-call-arptables", "0");
	set_sysctl("bridge/bridge-nf-call-iptables", "0");
	set_sysctl("bridge/bridge-nf-call-ip6tables", "0");
	set_sysctl("ipv6/conf/default/disable_ipv6", ipv6 ? "0" : "1");
	set_sysctl("ipv6/conf/default/addr_gen_mode", "1");
	if (lab->config->cluster && node->role == NODE_SWITCH) {
		set_sysctl("ipv4/ip_forward", "1");
		set_sysctl("ipv6/conf/all/forwarding", "1");
	}

	link_open_netlink(node);
	link_set_up(&(struct link){ .node = node, .index = LOOPBACK });
	directory_add_node(node);
}

/*
 * Indexes are unique in the lab: the kernel delays the carrier of a veth by up
 * to a second if its peer has the same one.
 */
static struct link *new_link(struct network *net, struct node *node,
			     const char *name, const char *suffix, int bridge)
{
	struct link *link = &net->link[net->links++];

	*link = (struct link){
		.node = node,
		.index = 100 + net->links,
		.bridge = bridge,
	};
	snprintf(link->name, sizeof(link->name), "%.10s%.5s", name, suffix);
	return link;
}

/* Else a whole GSO batch would be dropped, marked or held back as one packet. */
static bool needs_single_packets(const struct lab_config *config)
{
	struct utsname kernel;

	if (config->loss || config->ecn_rate || config->ecn_wait_ns ||
	    config->queue || config->reorder)
		return true;
	/* Before Linux 6.2, a packet socket cannot pass on a batch of UDP. */
	return lab_has_delay_line(config) &&
	       (uname(&kernel) || strverscmp(kernel.release, "6.2") < 0);
}

static void start_end(const struct lab *lab, const struct link *end,
		      uint64_t rate)
{
	const struct lab_config *config = lab->config;

	if (config->single_frames)
		link_stop_segmentation(end);
	if (needs_single_packets(config) ||
	    (config->single_frames && end->node == lab->wire))
		link_forbid_aggregates(end);
	if (rate && end->node == lab->wire && !config->ecn_wait_ns)
		queue_add_qdisc(config, end, rate);
	link_set_up(end);
	link_enable_gro(end);
}

static void join(const struct lab *lab, struct link *a, struct link *b,
		 uint64_t rate)
{
	link_add_veth(a, b, lab->config->mtu);
	start_end(lab, a, rate);
	start_end(lab, b, rate);
}

static void join_by_wire(struct network *net, struct edge *edge)
{
	static const char *const suffix[] = { "-down", "-up" };
	struct node *wire = net->lab->wire;
	struct link *bridge = NULL;

	if (!lab_has_delay_line(net->lab->config)) {
		bridge = new_link(net, wire, edge->name, "", 0);
		link_add_bridge(bridge, false);
	}
	for (unsigned int i = 0; i < 2; i++) {
		struct link *port = new_link(net, wire, edge->name, suffix[i],
					     bridge ? bridge->index : 0);

		edge->wire_port[i] = port->index;
		join(net->lab, edge->link[i], port, edge->rate[i]);
	}
	if (bridge)
		link_set_up(bridge);
}

static void add_bridge(struct network *net, struct node *node)
{
	struct link *bridge = new_link(net, node, LAB_BRIDGE, "", 0);

	node->interface = bridge->index;
	link_add_bridge(bridge, true);
}

static void add_edge(struct network *net, struct edge *edge)
{
	for (unsigned int i = 0; i < 2; i++) {
		struct node *node = edge->end[i];
		bool bridged = node->role == NODE_SWITCH;

		edge->link[i] = new_link(net, node, edge->port[i], "",
					 bridged ? node->interface : 0);
		if (!bridged)
			node->interface = edge->link[i]->index;
	}
	if (net->lab->wire)
		join_by_wire(net, edge);
	else
		join(net->lab, edge->link[0], edge->link[1], 0);
}

static void add_address(const struct lab *lab, struct node *node)
{
	struct link link = { .node = node, .index = node->interface };
	const struct lab_config *config = lab->config;

	link_set_address(&link, node_ip(lab, node));
	link_set_up(&link);
	if (!config->loss && !config->queue && !lab_has_delay_line(config) &&
	    lab->nodes <= LEARNING_NODES_MAX)
		return;
	for_each_node(other, lab)
		if (other != node)
			link_add_neighbour(&link, other, node_ip(lab, other));
}

static void add_rules(const struct lab *lab, char *rules, const char *option,
		      const char *needs)
{
	if (setns(lab->wire->netns, CLONE_NEWNET))
		err(1, "cannot enter the wire");
	if (!process_succeeds((char *[]){ "nft", rules, NULL }))
		errx(1,
		     "%s needs nft (package nftables) and a kernel with its %s",
		     option, needs);
	free(rules);
}

static void add_loss(const struct lab *lab)
{
	char *rules = must_format(
		"add table bridge lab;"
		"add chain bridge lab loss { type filter hook forward priority 0; };"
		"add rule bridge lab loss numgen random mod %u <= %u counter drop",
		LAB_SHARE_ALL, lab->config->loss - 1);

	add_rules(lab, rules, "--loss", "bridge family and numgen");
}

/*
 * A limit in bytes would let a whole second's worth through first, so this
 * counts packets, and only those that are at least half full. A sender's batch
 * arrives faster than any rate, so the burst grows as a shaper's does. Not every
 * kernel lets the bridge family write an IPv6 header.
 */
static void add_marking(const struct lab *lab)
{
	const struct lab_config *config = lab->config;
	const char *ip = config->ipv6 ? "ip6" : "ip";
	unsigned long long packets =
		MAX(config->ecn_rate / 8 / (config->mtu + ETH_HLEN), 1);
	unsigned long long burst =
		MAX(UNMARKED_BURST_PACKETS, packets * LAB_BURST_US / 1000000);
	char *rules = must_format(
		"add table netdev lab; add chain netdev lab marking;"
		"add set netdev lab ports { type iface_index; flags dynamic; size 4096; };"
		"add rule netdev lab marking meta length >= %u"
		" add @ports { iif limit rate over %llu/second burst %llu packets }"
		" %s ecn != not-ect counter %s ecn set ce",
		config->mtu / 2, packets, burst, ip, ip);

	for_each_edge(edge, lab) {
		char *before = rules;

		rules = must_format(
			"%s; add chain netdev lab %s { type filter hook ingress"
			" devices = { \"%s-up\", \"%s-down\" } priority 0; jump marking; }",
			before, edge->name, edge->name, edge->name);
		free(before);
	}
	add_rules(lab, rules, "--ecn", "netdev family and limit");
}

/* A switch's port needs no thread: it is polled on the core of its host. */
static void spread_hosts(const struct lab *lab)
{
	unsigned int turn = 0;

	for_each_edge(edge, lab)
		for (unsigned int i = 0; i < 2; i++)
			if (edge->end[i]->role != NODE_SWITCH)
				napi_place(edge->link[i], turn++);
}

void network_build(struct lab *lab)
{
	struct network net = { .lab = lab };
	bool routed = lab->config->cluster;

	net.link = must_alloc(lab->nodes + lab->edges * LINKS_FOR_EACH_EDGE,
			      sizeof(*net.link));
	for_each_node(node, lab)
		add_namespace(lab, node);
	if (lab->wire)
		add_namespace(lab, lab->wire);

	for_each_node(node, lab)
		if (node->role == NODE_SWITCH && !routed)
			add_bridge(&net, node);
	for_each_edge(edge, lab)
		add_edge(&net, edge);
	if (routed)
		fabric_route(lab);
	else
		for_each_node(node, lab)
			add_address(lab, node);
	if (lab->wire && lab_has_delay_line(lab->config))
		delay_line_start(lab);
	else if (lab->wire && lab->config->loss)
		add_loss(lab);
	if (lab->wire && lab->config->ecn_rate)
		add_marking(lab);
	for (unsigned int i = 0; i < net.links; i++)
		link_wait_running(&net.link[i]);
	if (lab->config->napi_threads)
		spread_hosts(lab);

	for_each_node(node, lab)
		link_close_netlink(node);
	if (lab->wire)
		link_close_netlink(lab->wire);
	free(net.link);
}
