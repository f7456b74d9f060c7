/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The cluster as every planner sees it: hosts and switches, joined by links.
 * Rates are in Gbit/s. INFINITY is no limit, also for CPUs and memory.
 */
#ifndef INA_PLAN_CLUSTER_H
#define INA_PLAN_CLUSTER_H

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
	u32 *shares, share_count; /* what is left of each such; may be 0 */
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
	u32 shards_per_gpu; /* into which Slurm divides each; 0: it does not */
	double cpus, free_cpus;
	double memory_mib, free_memory_mib;
	bool drained; /* takes no new job */

	/* From cluster_finish(). */
	u32 *links, link_count;
	u32 rack; /* a host's first switch, or CLUSTER_NONE */
	u32 level; /* hops to the nearest host; 1 for a switch that has no way */
	u32 island; /* two nodes are connected if theirs is the same */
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
	u32 blocks; /* of Slurm's block topology, each an assumed switch */
	char **assumptions; /* sentences for the user */
	u32 assumption_count;
	json_t *partitions; /* see partition.h; NULL if no file has any */
	json_t *node_index, *link_index;
};

/* What the command line adds to the files. Zero is not given. */
struct cluster_extras {
	double host_gbps, uplink_gbps; /* for links without a rate */
	u32 gpus; /* for hosts, if no file gives any */
	char **aggregate; /* each "LIST=GBPS" */
	u32 aggregate_count;
};

/* A file, or with @text the output of a command that @path then names. */
struct cluster_source {
	const char *path, *text;
};

/*
 * Reads sources of any known format into one finished cluster. Native files
 * come last, and override by name. @extras may be NULL. NULL explains.
 */
struct cluster *cluster_read(const struct cluster_source *sources, u32 count,
			     const struct cluster_extras *extras,
			     char error[PLAN_ERROR_BYTES]);
/* In the native format. */
json_t *cluster_to_json(const struct cluster *cluster);
void cluster_free(struct cluster *cluster);

/* Each returns an index, or CLUSTER_NONE. */
u32 cluster_find(const struct cluster *cluster, const char *name);
u32 cluster_find_link(const struct cluster *cluster, u32 a, u32 b);

/*
 * The hosts of the host @list, which the user gave as @what, in its order.
 * Explains an unknown or repeated one with -EINVAL. The caller frees *@hosts.
 */
int cluster_find_hosts(const struct cluster *cluster, const char *what,
		       const char *list, u32 **hosts, u32 *count,
		       char error[PLAN_ERROR_BYTES]);

static inline u32 cluster_other_end(const struct cluster_link *link, u32 node)
{
	return link->ends[link->ends[0] == node];
}

/* What the background leaves of @link, away from the node @from. */
static inline double cluster_spare_gbps(const struct cluster_link *link,
					u32 from)
{
	return link->gbps - link->background_gbps[link->ends[1] == from];
}

/*
 * Building one by hand. Names must be new. A node starts with no GPUs and no
 * limits. cluster_finish() comes last, and renumbers the nodes unless the hosts
 * were added first.
 */
struct cluster *cluster_new(void);
u32 cluster_add_node(struct cluster *cluster, const char *name, bool is_switch);
u32 cluster_add_link(struct cluster *cluster, u32 a, u32 b, double gbps);
void cluster_assume(struct cluster *cluster, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void cluster_finish(struct cluster *cluster);

#endif /* INA_PLAN_CLUSTER_H */
