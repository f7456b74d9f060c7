/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The cluster as every planner sees it: hosts and switches, joined by links.
 * Rates are in Gbit/s. INFINITY means no limit, also for CPUs and memory.
 *
 * read.c detects the format of each source and calls its reader in native/,
 * slurm/, kubernetes/ or node_table.c, which share the helpers of reader.h.
 * generate.c builds regular networks. pools, partition, hostlist and summary
 * answer questions about a cluster.
 *
 * May use: plan/base, plan/file, plan/table.
 */
#ifndef INA_PLAN_CLUSTER_CLUSTER_H
#define INA_PLAN_CLUSTER_CLUSTER_H

#include <plan/base.h>

#define CLUSTER_NONE 0xffffffffU
#define CLUSTER_NODES_MAX 131072
#define CLUSTER_LINKS_MAX 1048576
#define CLUSTER_GPUS_MAX 1024 /* in one host */
#define CLUSTER_POOLS_MAX 32 /* types of GPU in one host */
#define CLUSTER_MILLI 1000 /* a whole GPU, in the unit of shares */

/* A host's GPUs of one type. A MIG slice counts as a GPU. See pools.h. */
struct cluster_pool {
	char *type; /* NULL if unknown */
	char *resource; /* by which a Kubernetes pod requests them, or NULL */
	u32 gpus, free; /* one that is partly in use is not free */
	/* Thousandths left of each partly used GPU; may be 0. */
	u32 *shares, share_count;
};

struct cluster_node {
	char *name; /* any printable UTF-8 */
	char *address; /* where its inad answers; NULL: at its name */
	bool is_switch;
	bool assumed; /* a switch that no file names */
	/* 0: it does not merge. A host that does is a one-armed endpoint. */
	double aggregate_gbps;

	/* Hosts only. */
	double ingress_gbps;
	u32 gpus, free_gpus;
	char *gpu_type; /* NULL if unknown, or if it has several */
	struct cluster_pool *pools;
	u32 pool_count;
	u32 shards_per_gpu; /* into how many shards Slurm divides a GPU, or 0 */
	double cpus, free_cpus;
	double memory_mib, free_memory_mib;
	bool drained; /* takes no new job */

	/* From cluster_finish(). */
	u32 *links, link_count;
	u32 rack; /* a host's first switch, or CLUSTER_NONE */
	/* Hops to the nearest host; 1 for a switch that reaches none. */
	u32 level;
	u32 island; /* its connected component */
};

/* Full duplex. No two links have the same ends. */
struct cluster_link {
	u32 ends[2];
	double gbps;
	double background_gbps[2]; /* [i]: away from ends[i] */
};

/* Once finished, the first @hosts nodes are the hosts, in the files' order. */
struct cluster {
	struct cluster_node *nodes;
	struct cluster_link *links;
	u32 node_count, link_count, hosts, islands;
	/* How many Slurm blocks there are; each is an assumed switch. */
	u32 blocks;
	char **assumptions; /* sentences for the user */
	u32 assumption_count;
	json_t *partitions; /* see partition.h; NULL if no file has any */
	json_t *node_index, *link_index;
};

/* What the command line adds to the files. Zero means not given. */
struct cluster_extras {
	double host_gbps, uplink_gbps; /* for links without a rate */
	u32 gpus; /* for hosts, if no file gives any */
	char **aggregate; /* each "LIST=GBPS" */
	u32 aggregate_count;
};

/* The file @path, or if @text is set, the output of the command that @path names. */
struct cluster_source {
	const char *path, *text;
};

/**
 * cluster_read() - read sources of any known format into one cluster
 * @sources: files, or the output of commands
 * @count: how many
 * @extras: NULL, or what the command line adds
 * @error: gets the reason for a failure
 *
 * Native files are read last, and override the others' nodes by name.
 *
 * Return: a finished cluster, or NULL.
 */
struct cluster *cluster_read(const struct cluster_source *sources, u32 count,
			     const struct cluster_extras *extras,
			     char error[PLAN_ERROR_BYTES]);

/**
 * cluster_to_json() - write a cluster in the native format
 * @cluster: a finished cluster
 *
 * Return: a new document.
 */
json_t *cluster_to_json(const struct cluster *cluster);

/**
 * cluster_free() - free a cluster
 * @cluster: may be NULL
 */
void cluster_free(struct cluster *cluster);

/**
 * cluster_find() - look up a host or a switch
 * @cluster: finished or not
 * @name: the node's name
 *
 * Return: its index, or CLUSTER_NONE.
 */
u32 cluster_find(const struct cluster *cluster, const char *name);

/**
 * cluster_find_link() - look up the link between two nodes
 * @cluster: finished or not
 * @a: one node
 * @b: the other
 *
 * Return: its index, or CLUSTER_NONE.
 */
u32 cluster_find_link(const struct cluster *cluster, u32 a, u32 b);

/**
 * cluster_find_hosts() - look up the hosts of a host list
 * @cluster: a finished cluster
 * @what: the option that gave @list, for the error
 * @list: such as "n[1-4]"
 * @hosts: gets a new array of indexes, in the list's order
 * @count: gets its length
 * @error: gets the reason for a failure
 *
 * Return: 0, or -EINVAL for a bad list or an unknown or repeated host.
 */
int cluster_find_hosts(const struct cluster *cluster, const char *what,
		       const char *list, u32 **hosts, u32 *count,
		       char error[PLAN_ERROR_BYTES]);

/**
 * cluster_other_end() - the node at the far end of a link
 * @link: the link
 * @node: the node at the near end
 */
static inline u32 cluster_other_end(const struct cluster_link *link, u32 node)
{
	return link->ends[link->ends[0] == node];
}

/**
 * cluster_spare_gbps() - a link's rate in one direction, less its background load
 * @link: the link
 * @from: the node that sends
 */
static inline double cluster_spare_gbps(const struct cluster_link *link,
					u32 from)
{
	return link->gbps - link->background_gbps[link->ends[1] == from];
}

/**
 * cluster_new() - begin to build a cluster
 *
 * Return: an empty one. Add nodes and links, and then call cluster_finish().
 */
struct cluster *cluster_new(void);

/**
 * cluster_add_node() - add a host or a switch, with no GPUs and no limits
 * @cluster: the one being built
 * @name: must be new
 * @is_switch: false for a host
 *
 * Return: its index.
 */
u32 cluster_add_node(struct cluster *cluster, const char *name, bool is_switch);

/**
 * cluster_add_link() - join two nodes that have no link yet
 * @cluster: the one being built
 * @a: one node
 * @b: the other
 * @gbps: the rate in each direction
 *
 * Return: its index.
 */
u32 cluster_add_link(struct cluster *cluster, u32 a, u32 b, double gbps);

/**
 * cluster_assume() - record an assumption, to be shown to the user
 * @cluster: the one being built
 * @format: as for printf()
 * @...: its arguments
 */
void cluster_assume(struct cluster *cluster, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/**
 * cluster_finish() - compute each node's links, rack, level and island
 * @cluster: the one being built
 *
 * It renumbers the nodes, unless all hosts were added before the first switch.
 */
void cluster_finish(struct cluster *cluster);

/**
 * cluster_free_pools() - free a host's GPU pools, and leave its totals as they are
 * @host: the host
 */
void cluster_free_pools(struct cluster_node *host);

#endif /* INA_PLAN_CLUSTER_CLUSTER_H */
