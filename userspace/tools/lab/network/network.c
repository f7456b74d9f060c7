// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <util/must.h>

#include "delay.h"
#include "link.h"
#include "napi.h"
#include "network.h"
#include "nftables.h"
#include "queue.h"
#include "routes.h"
#include "tools/lab/directory.h"

/*
 * All namespaces share one neighbour table, which holds 1024 learnt entries by
 * default. A lab with more nodes than this gets static entries.
 */
#define LEARNING_NODES_MAX 20
#define LINKS_FOR_EACH_EDGE 5
#define LOOPBACK 1

struct network {
	struct lab *lab;
	struct link *link;
	unsigned int links;
};

/* Ignores a missing setting: the kernel may lack IPv6 or bridge netfilter. */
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
 * Interface indexes are unique across the lab, because the kernel delays the
 * carrier of a veth by up to a second if its peer has the same index.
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

/*
 * Whether links must split GSO batches. An impaired link would otherwise drop,
 * mark or delay a whole batch as one packet.
 */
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

static void set_up_end(const struct lab *lab, const struct link *end,
		       uint64_t rate)
{
	const struct lab_config *config = lab->config;

	if (config->single_frames)
		link_stop_segmentation(end);
	if (needs_single_packets(config) ||
	    (config->single_frames && end->node == lab->wire))
		link_forbid_batches(end);
	if (rate && end->node == lab->wire && !config->ecn_wait_ns)
		queue_add_qdisc(config, end, rate);
	link_set_up(end);
	link_enable_gro(end);
}

static void add_veth(const struct lab *lab, struct link *a, struct link *b,
		     uint64_t rate)
{
	link_add_veth(a, b, lab->config->mtu);
	set_up_end(lab, a, rate);
	set_up_end(lab, b, rate);
}

static void add_wire_link(struct network *net, struct edge *edge)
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
		add_veth(net->lab, edge->link[i], port, edge->rate[i]);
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
		add_wire_link(net, edge);
	else
		add_veth(net->lab, edge->link[0], edge->link[1], 0);
}

static void add_address(const struct lab *lab, struct node *node)
{
	struct link link = { .node = node, .index = node->interface };
	const struct lab_config *config = lab->config;

	link_set_address(&link, node_ip(lab, node));
	link_set_up(&link);
	/* Use static neighbours if links can lose or delay address resolution. */
	if (!config->loss && !config->queue && !lab_has_delay_line(config) &&
	    lab->nodes <= LEARNING_NODES_MAX)
		return;
	for_each_node(other, lab)
		if (other != node)
			link_add_neighbour(&link, other, node_ip(lab, other));
}

/*
 * Spreads the hosts' NAPI threads over the cores. A switch's port needs no
 * thread: it is polled on the core of the host that sent to it.
 */
static void pin_napi_threads(const struct lab *lab)
{
	unsigned int turn = 0;

	for_each_edge(edge, lab)
		for (unsigned int i = 0; i < 2; i++)
			if (edge->end[i]->role != NODE_SWITCH)
				napi_pin(edge->link[i], turn++);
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
		routes_add(lab);
	else
		for_each_node(node, lab)
			add_address(lab, node);
	if (lab->wire && lab_has_delay_line(lab->config))
		delay_line_start(lab);
	else if (lab->wire && lab->config->loss)
		nftables_add_loss(lab);
	if (lab->wire && lab->config->ecn_rate)
		nftables_add_marking(lab);
	for (unsigned int i = 0; i < net.links; i++)
		link_wait_running(&net.link[i]);
	if (lab->config->napi_threads)
		pin_napi_threads(lab);

	for_each_node(node, lab)
		link_close_netlink(node);
	if (lab->wire)
		link_close_netlink(lab->wire);
	free(net.link);
}
