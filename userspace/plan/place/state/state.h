/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What is free in the cluster, as jobs come and go. This header has the
 * structures. placer.c creates and updates them, and domains.c groups the hosts
 * by the network. gpus.c counts the GPUs that suit a job, and fgd.c measures
 * fragmentation.
 *
 * May use: plan/cluster.
 */
#ifndef INA_PLAN_PLACE_STATE_STATE_H
#define INA_PLAN_PLACE_STATE_STATE_H

#include <math.h>
#include <stdlib.h>

#include <plan/place/job.h>

#define PLACE_EPSILON 1e-9
#define PLACE_MEMO 4096
#define PLACE_CELL_GPUS_MAX 64
#define PLACE_MIXED CLUSTER_NONE /* as a GPU type: several, or none */

/* One GPU, or one slice. Those of a pool are adjacent. */
struct device {
	u32 type;
	u16 pool, milli; /* @milli: the thousandths that are free */
};

struct gpu_type {
	const char *name;
	bool slice;
	double milli, milli_free; /* on hosts that take jobs */
};

/* A host that has GPUs. Hosts are sorted so that each domain is a range. */
struct gpu_host {
	u32 gpus, free, type;
	u32 milli; /* free, on whole and shared GPUs */
	struct device *devices;
	bool drained, shares_gpus;
	double cpus, memory_mib; /* free */
	double link_gbps; /* its spare rate before any job was placed */
	u64 cells; /* a bit for each GPU in use, for the buddy policy */
	/* Its node in the cluster. */
	u32 host;
	u32 domain[PLACE_TIERS]; /* [0] is the host's own index */
};

/*
 * A host, a rack, a pod and so on: the hosts from @first to @end - 1, which
 * reach each other without a link of a higher tier.
 */
struct domain {
	u32 first, end;
	double spare_gbps; /* of the links that leave it, each way */
	double merge_gbps; /* the spare rate of its own endpoints */

	/* What the last place_measure() found, where the job has ranks. */
	u32 hosts;
	double intake_gbps, merged, peak;
	double sent, received;
	u32 visit;

	bool blocked; /* its links are too slow for the job to cross */
	u32 counter, cursor; /* scratch */
};

struct placer {
	const struct cluster *cluster;
	struct gpu_host *gpu_hosts;
	struct domain *domains; /* tier by tier */
	u32 gpu_host_count, tiers, tier_start[PLACE_TIERS + 1];
	/* As @gpu_host_count, plus the hosts with CPUs and no GPU, which come last. */
	u32 host_count;
	/* By cluster node: its index in @gpu_hosts. */
	u32 *gpu_host_of;
	struct device *devices;
	struct gpu_type *types;
	bool *wanted; /* by type: the job at hand may take it */
	/* If some host has @shares_gpus, only such hosts take shares. */
	bool any_shares;
	u32 type_count, most_gpus;
	u32 hosts_used, gpus_used;
	u64 milli_used;
	/* Summed over the hosts in use. */
	double free_shares, cpus_used, memory_mib_used;

	struct fgd *fgd; /* NULL until placer_expect() */
	struct {
		u64 split;
		double traffic;
	} memo[PLACE_MEMO];
	/* The domains that the last place_measure() found ranks in, tier by tier. */
	u32 visit, *visited, visited_count;
	/* By host: the ranks of the job at hand that it can take. */
	u32 *room;
};

/**
 * gpu_host_is_idle() - whether all of a host's GPUs are free
 * @gpu_host: the host
 */
static inline bool gpu_host_is_idle(const struct gpu_host *gpu_host)
{
	return gpu_host->free == gpu_host->gpus;
}

/**
 * gpu_host_is_open() - whether a host accepts such a job, whatever it has free
 * @placer: the placement state
 * @gpu_host: the host
 * @job: the job
 */
static inline bool gpu_host_is_open(const struct placer *placer,
				    const struct gpu_host *gpu_host,
				    const struct place_job *job)
{
	return !gpu_host->drained &&
	       (!job->milli || !placer->any_shares || gpu_host->shares_gpus);
}

/**
 * job_milli() - the thousandths that a job takes of each of its GPUs
 * @job: the job
 */
static inline u32 job_milli(const struct place_job *job)
{
	return job->milli ?: CLUSTER_MILLI;
}

/**
 * compare_numbers() - compare two numbers, with the tolerance PLACE_EPSILON
 * @a: one number
 * @b: the other
 *
 * Return: -1 if @a is less, 1 if it is greater, else 0.
 */
static inline int compare_numbers(double a, double b)
{
	return (a > b + PLACE_EPSILON) - (b > a + PLACE_EPSILON);
}

/**
 * ranks_served() - how many ranks a free resource suffices for
 * @gpus: the ranks wanted, and so the largest result
 * @amount: how much is free
 * @each: how much one rank takes
 */
static inline u32 ranks_served(u32 gpus, double amount, double each)
{
	return each * gpus <= amount + 1e-6 ? gpus :
					      fmax(amount + 1e-6, 0) / each;
}

#endif /* INA_PLAN_PLACE_STATE_STATE_H */
