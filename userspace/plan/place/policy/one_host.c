// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Picks one host, and for a share of a GPU also the GPU. The default policy
 * adds four costs: the GPUs that the job strands, what is free of the GPU that
 * it shares, a price for opening an idle host, and one for a scarce type.
 */
#include <plan/place/state/fgd.h>
#include <plan/place/state/gpus.h>
#include <plan/place/state/placer.h>
#include <plan/place/state/state.h>

#include "one_host.h"

/*
 * A free GPU is stranded if its host lacks this part of the CPUs or the memory
 * that a GPU in use has on average. Below 1, since many jobs need less.
 */
#define USUAL_NEED (2.0 / 3)
#define IDLE_HOST_GPUS 0.2
/*
 * A type is scarce if the fraction of it in use exceeds that of all GPUs by
 * more than this.
 */
#define SCARCE_LEAD 0.1

struct search {
	const struct placer *placer;
	const struct place_job *job;
	enum place_policy policy;
	double gpus, cpus, memory_mib; /* of the job, in all */
	/* The GPUs that one CPU, or one MiB, is enough for. */
	double gpus_per_cpu, gpus_per_mib;
	double free_share; /* of all GPUs on hosts that take jobs */
};

static double stranded(const struct search *search, double gpus, double cpus,
		       double memory_mib)
{
	/*
	 * If no job needs CPUs or memory, 0 * INFINITY gives NAN here, which
	 * fmin() ignores.
	 */
	double served = fmin(cpus * search->gpus_per_cpu,
			     memory_mib * search->gpus_per_mib);

	return served < gpus ? gpus - served : 0;
}

static double newly_stranded(const struct search *search,
			     const struct gpu_host *gpu_host)
{
	double gpus = (double)gpu_host->milli / CLUSTER_MILLI;
	double more =
		stranded(search, gpus - search->gpus,
			 gpu_host->cpus - search->cpus,
			 gpu_host->memory_mib - search->memory_mib) -
		stranded(search, gpus, gpu_host->cpus, gpu_host->memory_mib);

	return more > 0 ? more : 0;
}

/* A type that fills faster than the rest is one that jobs ask for by name. */
static double scarcity(const struct search *search,
		       const struct gpu_host *gpu_host, u32 device)
{
	const struct placer *placer = search->placer;
	const struct place_job *job = search->job;
	const struct gpu_type *type;

	if (!job->gpus || placer->type_count == 1)
		return 0;
	type = &placer->types[job->milli ? gpu_host->devices[device].type :
					   gpu_host_tightest_type(
						   placer, gpu_host, job->gpus)];
	return fmax(search->free_share - type->milli_free / type->milli -
			    SCARCE_LEAD,
		    0);
}

/* Less is better. @device is the GPU of a share. */
static double cost_of(const struct search *search,
		      const struct gpu_host *gpu_host, u32 device)
{
	const struct place_job *job = search->job;
	double gap = job->milli ? (double)gpu_host->devices[device].milli /
					  CLUSTER_MILLI :
				  0;
	double opens =
		job->gpus && gpu_host_is_idle(gpu_host) ? IDLE_HOST_GPUS : 0;

	if (search->policy == PLACE_FGD)
		return fgd_cost(search->placer, gpu_host, job, job->gpus,
				device);
	if (search->policy == PLACE_DEFAULT)
		return newly_stranded(search, gpu_host) + gap + opens +
		       scarcity(search, gpu_host, device);
	return gap + opens;
}

/* Decides between equal costs. Less is better. */
static u32 tie_rank(const struct search *search, u32 index)
{
	const struct gpu_host *gpu_host = &search->placer->gpu_hosts[index];

	return search->policy == PLACE_FGD ?
		       fgd_order(search->placer, gpu_host) :
		       gpu_host->free;
}

static bool holds(const struct search *search, u32 index)
{
	const struct gpu_host *gpu_host = &search->placer->gpu_hosts[index];
	const struct place_job *job = search->job;

	if (!job->gpus)
		return !gpu_host->drained &&
		       ranks_served(1, gpu_host->cpus, job->cpus) &&
		       ranks_served(1, gpu_host->memory_mib, job->memory_mib);
	return search->placer->room[index] >= job->gpus &&
	       (job->milli || gpu_host_tightest_type(search->placer, gpu_host,
						     job->gpus) != PLACE_MIXED);
}

static bool takes_share(const struct search *search,
			const struct gpu_host *gpu_host, u32 index)
{
	const struct device *gpu = &gpu_host->devices[index];

	return gpu->milli >= search->job->milli &&
	       search->placer->wanted[gpu->type] &&
	       (!index || gpu[-1].milli != gpu->milli ||
		gpu[-1].type != gpu->type);
}

static struct search begin_search(const struct placer *placer,
				  enum place_policy policy,
				  const struct place_job *job)
{
	struct search search = {
		.placer = placer,
		.job = job,
		.policy = policy == PLACE_FGD && !placer->fgd ? PLACE_BEST_FIT :
								policy,
		.gpus = (double)job->gpus * job_milli(job) / CLUSTER_MILLI,
		.cpus = job->cpus * (job->gpus ?: 1),
		.memory_mib = job->memory_mib * (job->gpus ?: 1),
	};
	double gpus =
		(placer_usage(placer).gpus_given + search.gpus) / USUAL_NEED;
	double cpus = placer->cpus_used + search.cpus;
	double memory_mib = placer->memory_mib_used + search.memory_mib;
	double milli = 0, milli_free = 0;

	for (u32 i = 0; i < placer->type_count; i++) {
		milli += placer->types[i].milli;
		milli_free += placer->types[i].milli_free;
	}
	search.free_share = milli ? milli_free / milli : 0;
	search.gpus_per_cpu = cpus > 1e-6 ? gpus / cpus : INFINITY;
	search.gpus_per_mib = memory_mib > 1e-6 ? gpus / memory_mib : INFINITY;
	return search;
}

struct place_pick place_pick_host(const struct placer *placer,
				  enum place_policy policy,
				  const struct place_job *job)
{
	struct search search = begin_search(placer, policy, job);
	u32 count = job->gpus ? placer->gpu_host_count : placer->host_count;
	struct place_pick best = { .gpu_host = CLUSTER_NONE };
	double least = INFINITY;

	for (u32 i = 0; i < count; i++) {
		const struct gpu_host *gpu_host = &placer->gpu_hosts[i];

		if (!holds(&search, i))
			continue;
		best.fits_in_use |= !gpu_host_is_idle(gpu_host);
		for (u32 d = 0; d < (job->milli ? gpu_host->gpus : 1); d++) {
			double cost;
			int sign;

			if (job->milli && !takes_share(&search, gpu_host, d))
				continue;
			cost = cost_of(&search, gpu_host, d);
			sign = compare_numbers(cost, least);
			if (sign > 0 ||
			    (!sign && tie_rank(&search, i) >=
					      tie_rank(&search, best.gpu_host)))
				continue;
			best.gpu_host = i;
			best.device = d;
			least = cost;
		}
	}
	return best;
}
