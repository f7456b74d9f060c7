// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Says why a job does not fit. */
#include <errno.h>

#include "refuse.h"
#include "search/collective.h"
#include "state/gpus.h"
#include "state/state.h"

/* Free GPUs, after each demand in turn. */
struct counts {
	u32 all, free, open, typed, with_cpus, with_memory;
	u32 of_type; /* free or not */
};

static struct counts count_free(const struct attempt *attempt)
{
	const struct placer *placer = attempt->placer;
	const struct place_job *job = attempt->job;
	struct counts counts = {};

	for (u32 i = 0; i < placer->gpu_host_count; i++) {
		const struct gpu_host *gpu_host = &placer->gpu_hosts[i];
		u32 wanted =
			gpu_host_count_wanted(placer, gpu_host, CLUSTER_MILLI);

		counts.all += gpu_host->gpus;
		counts.free += gpu_host->free;
		counts.open += gpu_host->drained ? 0 : gpu_host->free;
		counts.of_type += gpu_host_count_wanted(placer, gpu_host, 0);
		if (gpu_host->drained)
			continue;
		counts.typed += wanted;
		counts.with_cpus +=
			ranks_served(wanted, gpu_host->cpus, job->cpus);
		counts.with_memory += attempt->room[i];
	}
	return counts;
}

static void name_types(const struct placer *placer, char *text, size_t size)
{
	size_t used = 0;

	for (u32 i = 0; i < placer->type_count && used < size; i++)
		used += snprintf(text + used, size - used, "%s%s",
				 i ? ", " : "",
				 *placer->types[i].name ?
					 placer->types[i].name :
					 "GPUs of no stated type");
}

static char *lack_of_share(const struct attempt *attempt)
{
	const struct placer *placer = attempt->placer;
	const struct place_job *job = attempt->job;

	for (u32 i = 0; i < placer->gpu_host_count; i++)
		if (gpu_host_is_open(placer, &placer->gpu_hosts[i], job) &&
		    gpu_host_count_wanted(placer, &placer->gpu_hosts[i],
					  job->milli))
			return plan_strdup(
				"the hosts that have so much of a GPU free lack the CPUs or the memory");
	return must_format("no GPU%s has so much free on a host that takes %s",
			   job->gpu_types ? " of that type" : "",
			   placer->any_shares ? "shares" : "jobs");
}

static char *lack_of_gpus(const struct attempt *attempt)
{
	const struct place_job *job = attempt->job;
	struct counts counts = count_free(attempt);
	char types[256] = "";

	if (counts.all < job->gpus)
		return must_format("the cluster has only %u", counts.all);
	if (!counts.of_type) {
		name_types(attempt->placer, types, sizeof(types));
		return must_format("no host has the type %.200s; there are %s",
				   job->gpu_types, types);
	}
	if (job->milli)
		return lack_of_share(attempt);
	if (counts.free < job->gpus)
		return must_format("only %u of %u are free", counts.free,
				   counts.all);
	if (counts.open < job->gpus)
		return must_format(
			"only %u are free on hosts that take jobs, and %u more on drained or excluded ones",
			counts.open, counts.free - counts.open);
	if (counts.typed < job->gpus && !job->gpu_types)
		return must_format(
			"only %u whole GPUs are free; slices are taken only if --gpu-type names them",
			counts.typed);
	if (counts.typed < job->gpus)
		return must_format("only %u of the type %.200s are free",
				   counts.typed, job->gpu_types);
	if (counts.with_cpus < job->gpus)
		return must_format("only %u free GPUs have %g free CPUs each",
				   counts.with_cpus, job->cpus);
	if (counts.with_memory < job->gpus)
		return must_format(
			"only %u free GPUs have their CPUs and %g MiB of free memory each",
			counts.with_memory, job->memory_mib);
	return NULL;
}

static u32 largest_island(const struct attempt *attempt)
{
	const struct placer *placer = attempt->placer;
	u32 most = 0;

	for (u32 i = placer->tier_start[placer->tiers - 1];
	     i < placer->tier_start[placer->tiers]; i++) {
		u32 total = 0;

		for (u32 j = placer->domains[i].first;
		     j < placer->domains[i].end; j++)
			total += attempt->room[j];
		most = ina_max(most, total);
	}
	return most;
}

static char *lack_of_network(const struct attempt *attempt)
{
	const struct place_job *job = attempt->job;
	u32 island = largest_island(attempt);

	if (island < job->gpus)
		return must_format(
			"at most %u free ones are connected to each other",
			island);
	if (!attempt->bandwidth_bound)
		return must_format(
			"the free ones are spread over more than %u host%s",
			attempt->max_hosts, attempt->max_hosts > 1 ? "s" : "");
	return must_format(
		"%s leaves the bandwidth for %s at %g Gbit/s; each host and rack that holds part of the job needs %g or more",
		attempt->exhaustive ? "no placement" :
				      "no placement that was tried",
		place_collective_names[job->collective], job->gbps,
		place_least_gbps(job));
}

int place_refuse(const struct attempt *attempt, char error[PLAN_ERROR_BYTES])
{
	char *reason = lack_of_gpus(attempt) ?: lack_of_network(attempt);
	double gpus = (double)attempt->job->gpus * job_milli(attempt->job) /
		      CLUSTER_MILLI;

	plan_explain(error, 0, "a job of %.7g GPU%s does not fit: %s", gpus,
		     gpus > 1 ? "s" : "", reason);
	free(reason);
	return -ENOSPC;
}
