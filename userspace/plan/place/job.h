/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A job to place, and its placement. Traffic is in units of the model's size,
 * and is half of all that is sent, so that an exchange counts once.
 */
#ifndef INA_PLAN_PLACE_JOB_H
#define INA_PLAN_PLACE_JOB_H

#include <plan/cluster/cluster.h>

#define PLACE_GPUS_MAX 1048576
/* Tier 0 is a host, 1 a rack, and the last all that is connected. */
#define PLACE_TIERS 5

enum place_collective {
	PLACE_HALVING_DOUBLING,
	PLACE_RING,
	PLACE_PARAMETER_SERVER,
	PLACE_INA,
	PLACE_COLLECTIVES
};

/* Ends with NULL. */
extern const char *const place_collective_names[];

/* A member that is zero makes no demand. */
struct place_job {
	u32 gpus; /* with none, it takes its CPUs and memory once, on one host */
	u32 milli; /* thousandths of its one GPU, if it shares that */
	u32 max_hosts;
	enum place_collective collective;
	/* The bandwidth; a phase that moves part of the model needs that part of it. */
	double gbps;
	double cpus, memory_mib; /* for each GPU */
	/* A Slurm partition, only for the sbatch arguments. */
	const char *partition;
	const char *gpu_types; /* "a100|h100"; NULL is all but slices */
};

struct place_cost {
	u32 idle_opened, hosts;
	double traffic[PLACE_TIERS]; /* that leaves hosts, racks, ... */
	double merged; /* the share of its hosts' traffic that endpoints merge */
	double merge_gbps; /* what the endpoints above its hosts have left */
	u32 gpus_left; /* free on its hosts afterwards */
};

struct place_bound {
	/* The least of each by itself, ignoring the network. */
	u32 idle_opened, hosts;
	double traffic; /* with as many hosts and idle hosts as the answer */
};

struct place_gpu {
	u16 index; /* among the host's, as the placer counts them */
	u16 pool; /* for cluster_pool() */
	u16 milli; /* what was free of it */
};

struct place_part {
	u32 host, gpus;
	struct place_gpu *taken; /* @gpus of them, pool by pool */
	u64 cells; /* which of the host's GPUs, under PLACE_BUDDY */
};

/**
 * place_part_gpus() - how many of a part's GPUs come from one pool
 * @part: a job's share of one host
 * @pool: the pool's index in that host
 */
static inline u32 place_part_gpus(const struct place_part *part, u32 pool)
{
	u32 count = 0;

	for (u32 i = 0; i < part->gpus; i++)
		count += part->taken[i].pool == pool;
	return count;
}

/* The bandwidth that a job holds of a domain's links and endpoints. */
struct place_claim {
	u32 domain;
	double gbps, merge_gbps;
};

struct placement {
	struct place_part *parts; /* cost.hosts of them, in the cluster's order */
	struct place_gpu *gpus; /* holds those of all parts */
	u32 *ranks; /* the host of each */
	struct place_claim *claims;
	u32 claim_count;
	struct place_cost cost;
	struct place_bound bound;
	const char *rule; /* a sentence: how it chose */
	bool exhaustive; /* the rule has no better answer */
	bool bandwidth_bound; /* a better choice lacked bandwidth */
	bool mixed_types;
};

#endif /* INA_PLAN_PLACE_JOB_H */
