/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the files of the placement share. */
#ifndef INA_PLAN_PLACE_INTERNAL_H
#define INA_PLAN_PLACE_INTERNAL_H

#include <math.h>
#include <stdlib.h>

#include "place.h"

#define PLACE_EPSILON 1e-9
#define PLACE_MEMO 4096
#define PLACE_DEGREE_MAX 21 /* partners of one rank in halving-doubling */
#define PLACE_CELL_GPUS_MAX 64
#define PLACE_MIXED CLUSTER_NONE /* in place of a type: no single one */

/* One GPU, or one slice. Those of a pool are adjacent. */
struct device {
	u32 type;
	u16 pool, milli; /* what is free of it */
};

struct gpu_type {
	const char *name;
	bool slice;
	double milli, milli_free; /* on hosts that take jobs */
};

/* A host that has GPUs. Sites are sorted so that each domain is a range. */
struct site {
	u32 gpus, free, type;
	u32 milli; /* free, on whole and shared GPUs */
	struct device *devices;
	bool drained, shares_gpus;
	double cpus, memory_mib; /* free */
	double link_gbps; /* spare before any job was taken */
	u64 cells; /* the GPUs in use */
	u32 host;
	u32 domain[PLACE_TIERS]; /* [0] is the site's own index */
};

/* Sites that reach each other without a link of a higher tier. */
struct domain {
	u32 first, end;
	double spare_gbps; /* of the links that leave it, each way */
	double merge_gbps; /* what its own endpoints have left */

	/* What the last place_measure() found, where the job has ranks. */
	u32 hosts;
	double intake_gbps, merged, peak;
	double sent, received;
	u32 visit;

	bool blocked; /* the job lies wholly inside or outside */
	u32 tally, cursor; /* scratch */
};

struct placer {
	const struct cluster *cluster;
	struct site *sites;
	struct domain *domains; /* tier by tier */
	u32 site_count, tiers, tier_start[PLACE_TIERS + 1];
	u32 host_count; /* after the sites come hosts with CPUs and no GPU */
	u32 *site_of_host;
	struct device *devices;
	struct gpu_type *types;
	bool *wanted; /* by type: the job at hand may take it */
	bool any_shares; /* some site shares_gpus, so only such take shares */
	u32 type_count, most_gpus;
	u32 hosts_used, gpus_used;
	u64 milli_used;
	/* Summed over the hosts in use. */
	double free_shares, cpus_used, memory_mib_used;

	struct fgd *fgd; /* NULL until placer_expect() */
	struct {
		u64 shape;
		double traffic;
	} memo[PLACE_MEMO];
	u32 visit, *visited, visited_count;
	u32 *room;
};

enum place_order {
	IDLE_FIRST,
	HOSTS_FIRST
};

struct share {
	u32 site, gpus;
};

/* One search, and the best that it has found. */
struct attempt {
	struct placer *placer;
	const struct place_job *job;
	enum place_order order;
	u32 max_hosts;
	const u32 *room; /* the ranks that each site can take */
	bool fast_first; /* prefer the links with most left to tight fits */
	u32 *chain; /* the ranks, so that neighbours exchange most */

	u32 *sites; /* of each rank */
	u32 device; /* of a share, on its site */
	struct place_cost cost;
	bool found, exhaustive, bandwidth_bound;
};

static inline bool site_is_idle(const struct site *site)
{
	return site->free == site->gpus;
}

/* Whether it takes such a job at all. */
static inline bool site_is_open(const struct placer *placer,
				const struct site *site,
				const struct place_job *job)
{
	return !site->drained &&
	       (!job->milli || !placer->any_shares || site->shares_gpus);
}

/* What it takes of each of its GPUs. */
static inline u32 job_milli(const struct place_job *job)
{
	return job->milli ?: CLUSTER_MILLI;
}

static inline int compare_numbers(double a, double b)
{
	return (a > b + PLACE_EPSILON) - (b > a + PLACE_EPSILON);
}

/* How many of @gpus ranks the free @amount serves, if each takes @each. */
static inline u32 ranks_served(u32 gpus, double amount, double each)
{
	return each * gpus <= amount + 1e-6 ? gpus :
					      fmax(amount + 1e-6, 0) / each;
}

/* gpus.c */
/* Sets @wanted for the types in @list, or without one for all but slices. */
void place_match_types(const struct placer *placer, const char *list,
		       bool *wanted);
u32 site_free_of_type(const struct site *site, u32 type);
/* Its GPUs of the wanted types that have @milli free. */
u32 site_count_wanted(const struct placer *placer, const struct site *site,
		      u32 milli);
/* The wanted type with the fewest free that has @gpus, or PLACE_MIXED. */
u32 site_tightest_type(const struct placer *placer, const struct site *site,
		       u32 gpus);
/* Picks the GPUs of each part, of one type if it can. */
void place_assign_gpus(const struct attempt *attempt,
		       struct placement *placement);

/* one_host.c */
struct place_pick {
	u32 site; /* CLUSTER_NONE: no host holds the job on one type of GPU */
	u32 device; /* for a share */
	bool fits_in_use; /* some host in use would hold it */
};

struct place_pick place_pick_host(const struct placer *placer,
				  enum place_policy policy,
				  const struct place_job *job);

/* fgd.c. The cost of @gpus ranks on @site, or of a share of its @device. */
double fgd_cost(const struct placer *placer, const struct site *site,
		const struct place_job *job, u32 gpus, u32 device);
/* Of sites with equal costs, the least of this wins. Needs placer->fgd. */
u32 fgd_order(const struct placer *placer, const struct site *site);
void fgd_free(struct fgd *fgd);

/* domains.c */
void place_find_domains(struct placer *placer);

/* collective.c */
struct partner {
	u32 rank;
	double traffic;
};

u32 *place_chain(const struct place_job *job);
u32 place_partners(u32 ranks, u32 rank, struct partner *partners);
/* Fills in the traffic, and the peaks of the visited domains. */
void place_run_phases(struct placer *placer, const struct place_job *job,
		      const u32 *sites, struct place_cost *cost);
/* What any domain needs that holds some of the ranks but not all. */
double place_least_gbps(const struct place_job *job);
/* On @hosts hosts, none of which holds more than @most ranks. */
double place_least_traffic(const struct place_job *job, u32 hosts, u32 most);

/* cost.c */
/* Whether the network carries the job with its ranks on @sites. */
bool place_measure(struct placer *placer, const struct place_job *job,
		   const u32 *sites, struct place_cost *cost);
bool place_overloaded(const struct domain *domain, const struct place_job *job);
int place_compare_hosts(enum place_order order, const struct place_cost *a,
			const struct place_cost *b);
/* Keeps @sites if they are the best so far. Returns place_measure(). */
bool place_offer(struct attempt *attempt, const u32 *sites);

/* order.c */
/* Offers orders of the ranks on @shares. Whether the network carries any. */
bool place_offer_shares(struct attempt *attempt, struct share *shares,
			u32 count);
/* The traffic between hosts of these @sizes, or for PLACE_INA its bound. */
double place_shape_traffic(struct attempt *attempt, const u32 *sizes,
			   u32 count);
void place_swap_ranks(struct attempt *attempt);

/* fewest.c */
/* Sites with room, the roomiest first. The caller frees them. */
u32 *place_sort_sites(const struct placer *placer, const u32 *room, u32 *count);
/* The best numbers of hosts and idle hosts among the sorted @sites, if any. */
bool place_fewest(const struct attempt *attempt, const u32 *room,
		  const u32 *sites, u32 count, struct place_cost *fewest);
/* The best in the attempt's order, or as near as bounded work comes. */
void place_solve(struct attempt *attempt);

/* spread.c */
void place_spread(struct attempt *attempt);

/* choose.c */
/* Picks a site among @sites for each of the descending @sizes. */
void place_choose_sites(const struct attempt *attempt, const u32 *room,
			const u32 *sites, u32 site_count, const u32 *sizes,
			u32 count, struct share *shares);

/* exact.c */
/* Tries every way on @shares, as rooms. Whether it came to the end. */
bool place_search(struct attempt *attempt, const struct share *shares,
		  u32 count, const struct place_cost *floor);
/* Looks for a better order of ranks on the hosts that were found. */
void place_polish(struct attempt *attempt);

/* baselines.c. The caller frees *@cells, which holds a mask for each site. */
void place_baseline(struct attempt *attempt, enum place_policy policy,
		    u64 **cells);

/* default.c. Returns the rule that it followed. */
const char *place_by_default(struct attempt *attempt);

/* refuse.c */
int place_refuse(const struct attempt *attempt, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PLACE_INTERNAL_H */
