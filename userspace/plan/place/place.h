/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Picks GPUs for a job, one rank on each. Traffic is in units of the model's
 * size, and is half of what is sent, so that an exchange counts once.
 */
#ifndef INA_PLAN_PLACE_H
#define INA_PLAN_PLACE_H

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

enum place_policy {
	PLACE_DEFAULT,
	PLACE_TITAN,
	PLACE_BEST_FIT,
	PLACE_BUDDY,
	PLACE_FGD,
	PLACE_POLICIES
};

/* Both end with NULL. */
extern const char *const place_collective_names[];
extern const char *const place_policy_names[];

/* Zero asks for nothing. */
struct place_job {
	u32 gpus; /* with none, it takes its CPUs and memory once, on one host */
	u32 milli; /* thousandths of its one GPU, if it shares that */
	u32 max_hosts;
	enum place_collective collective;
	double gbps; /* a phase that moves a share of the model needs that of it */
	double cpus, memory_mib; /* for each GPU */
	const char *partition; /* Slurm's; it only goes into the advice */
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
	u32 idle_opened, hosts; /* each alone, whatever the network */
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

/* How many of its GPUs come from the host's @pool. */
static inline u32 place_part_gpus(const struct place_part *part, u32 pool)
{
	u32 count = 0;

	for (u32 i = 0; i < part->gpus; i++)
		count += part->taken[i].pool == pool;
	return count;
}

/* What a job holds of a domain's links and endpoints. */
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
	bool bandwidth_bound; /* a choice that is else better was too slow */
	bool mixed_types;
};

struct place_usage {
	u32 hosts, gpus; /* in use */
	double gpus_given; /* with a share counted as its part of a GPU */
	double fragmentation; /* the mean share of free GPUs on hosts in use */
};

struct placer;

/* With @empty, nothing runs on the cluster, whatever it says is free. */
struct placer *placer_new(const struct cluster *cluster, bool empty);
void placer_free(struct placer *placer);
struct place_usage placer_usage(const struct placer *placer);
/**
 * placer_expect() - tell PLACE_FGD the workload; no other policy reads it
 * @placer: for one thread at a time
 * @jobs: those that will come, in any order
 * @count: how many
 * @seed: of the order in which it takes equal hosts
 */
void placer_expect(struct placer *placer, const struct place_job *jobs,
		   u32 count, u32 seed);

/*
 * Takes nothing yet. Explains with -ENOSPC if the job does not fit, and with
 * -EINVAL if the policy cannot work on this cluster.
 */
int place(struct placer *placer, enum place_policy policy,
	  const struct place_job *job, struct placement *placement,
	  char error[PLAN_ERROR_BYTES]);
void placement_free(struct placement *placement);

/* The job starts and ends. Ask for no placement between place() and the take. */
void placer_take(struct placer *placer, const struct place_job *job,
		 const struct placement *placement);
void placer_release(struct placer *placer, const struct place_job *job,
		    const struct placement *placement);

#endif /* INA_PLAN_PLACE_H */
