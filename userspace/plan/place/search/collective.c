// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What each collective sends, phase by phase. */
#include "collective.h"

const char *const place_collective_names[] = {
	[PLACE_HALVING_DOUBLING] = "halving-doubling",
	[PLACE_RING] = "ring",
	[PLACE_PARAMETER_SERVER] = "parameter-server",
	[PLACE_INA] = "ina",
	NULL,
};

struct run {
	struct placer *placer;
	const u32 *gpu_hosts;
	struct place_cost *cost;
};

/*
 * Halving-doubling runs on a hypercube of a power of two of the ranks. For each
 * rank beyond that number, an even rank first sends its model to the next rank,
 * and gets the result from it at the end.
 */
static u32 cube_size(u32 ranks)
{
	return 1U << (31 - __builtin_clz(ranks));
}

static u32 rank_at(u32 corner, u32 extra)
{
	return corner < extra ? 2 * corner + 1 : corner + extra;
}

u32 place_partners(u32 ranks, u32 rank, struct partner *partners)
{
	u32 cube = cube_size(ranks), extra = ranks - cube, count = 0;
	u32 corner = rank < 2 * extra ? rank / 2 : rank - extra;

	if (rank < 2 * extra) {
		partners[count++] = (struct partner){ rank ^ 1, 1 };
		if (rank % 2 == 0)
			return count;
	}
	for (u32 step = cube / 2; step; step /= 2)
		partners[count++] =
			(struct partner){ rank_at(corner ^ step, extra),
					  2.0 * step / cube };
	return count;
}

u32 *place_chain(const struct place_job *job)
{
	u32 *chain = must_alloc(job->gpus, sizeof(*chain));
	u32 cube = cube_size(job->gpus), extra = job->gpus - cube, corner = 0;

	for (u32 i = 0; i < job->gpus; i++) {
		u32 bit = cube / 2;

		chain[i] = i;
		if (job->collective != PLACE_HALVING_DOUBLING)
			continue;
		if (corner < extra)
			chain[i++] = 2 * corner;
		chain[i] = rank_at(corner, extra);
		/* Counts with the bits reversed. */
		for (; corner & bit; bit /= 2)
			corner ^= bit;
		corner |= bit;
	}
	return chain;
}

/*
 * Adds a transfer to each domain that it leaves or enters. The same amount
 * comes back in another phase, and is not counted again.
 */
static void send_and_return(struct run *run, u32 from, u32 to, double share)
{
	const struct placer *placer = run->placer;
	const u32 *source = placer->gpu_hosts[run->gpu_hosts[from]].domain;
	const u32 *target = placer->gpu_hosts[run->gpu_hosts[to]].domain;

	for (u32 t = 0; t < placer->tiers && source[t] != target[t]; t++) {
		placer->domains[source[t]].sent += share;
		placer->domains[target[t]].received += share;
		run->cost->traffic[t] += share;
	}
}

static void end_phase(struct placer *placer, double scale)
{
	for (u32 i = 0; i < placer->visited_count; i++) {
		struct domain *domain = &placer->domains[placer->visited[i]];
		double load = domain->sent > domain->received ?
				      domain->sent :
				      domain->received;

		if (load * scale > domain->peak)
			domain->peak = load * scale;
		domain->sent = domain->received = 0;
	}
}

static void run_halving_doubling(struct run *run, u32 ranks)
{
	u32 cube = cube_size(ranks), extra = ranks - cube;

	for (u32 i = 0; i < extra; i++)
		send_and_return(run, 2 * i, 2 * i + 1, 1);
	end_phase(run->placer, 1);
	for (u32 step = cube / 2; step; step /= 2) {
		for (u32 i = 0; i < cube; i++)
			send_and_return(run, rank_at(i, extra),
					rank_at(i ^ step, extra),
					(double)step / cube);
		end_phase(run->placer, 1);
	}
}

/* All of a ring's steps use the same links, so they are one phase. */
static void run_ring(struct run *run, u32 ranks)
{
	for (u32 i = 0; i < ranks; i++)
		send_and_return(run, i, (i + 1) % ranks, 1 - 1.0 / ranks);
	end_phase(run->placer, 2);
}

static void run_parameter_server(struct run *run, u32 ranks)
{
	for (u32 i = 1; i < ranks; i++)
		send_and_return(run, i, 0, 1);
	end_phase(run->placer, 1);
}

/* The job's rate, or else that of the host's link, or 0 if that has no limit. */
static double host_rate(const struct place_job *job,
			const struct gpu_host *gpu_host)
{
	return job->gbps			     ?:
		       isfinite(gpu_host->link_gbps) ? gpu_host->link_gbps :
						       0;
}

/* Returns the share of the host's traffic that no endpoint above it merges. */
static double find_merged(struct placer *placer,
			  const struct gpu_host *gpu_host)
{
	double plain = 1;

	for (u32 t = 1; t < placer->tiers; t++) {
		struct domain *domain = &placer->domains[gpu_host->domain[t]];

		if (domain->merge_gbps > PLACE_EPSILON)
			domain->merged =
				domain->merge_gbps /
				fmax(domain->merge_gbps, domain->intake_gbps);
		plain *= 1 - domain->merged;
	}
	return plain;
}

/*
 * A host's ranks reduce among themselves, and the hosts take turns as reducer.
 * Of m hosts, h send 2h(m - h)/m to the others, or 1 if an endpoint merges it.
 */
static void run_ina(struct run *run, const struct place_job *job)
{
	struct placer *placer = run->placer;
	double hosts = run->cost->hosts;

	for (u32 i = 0; i < run->cost->hosts; i++) {
		const struct gpu_host *gpu_host =
			&placer->gpu_hosts[placer->visited[i]];

		for (u32 t = 1; t < placer->tiers; t++)
			placer->domains[gpu_host->domain[t]].intake_gbps +=
				host_rate(job, gpu_host);
	}
	for (u32 i = 0, t = 0; i < placer->visited_count; i++) {
		struct domain *domain = &placer->domains[placer->visited[i]];
		const struct gpu_host *gpu_host =
			&placer->gpu_hosts[domain->first];
		double load = 2 * domain->hosts * (1 - domain->hosts / hosts);

		t += placer->visited[i] >= placer->tier_start[t + 1];
		run->cost->merge_gbps += domain->merge_gbps;
		if (t) {
			load = fmin(load, domain->sent);
		} else {
			domain->merged = 1 - find_merged(placer, gpu_host);
			run->cost->merged += domain->merged / hosts;
		}
		domain->sent = 0;
		if (domain->hosts == hosts)
			continue;
		domain->peak = domain->merged + (1 - domain->merged) * load;
		run->cost->traffic[t] += domain->peak / 2;
		if (t + 1 < placer->tiers)
			placer->domains[gpu_host->domain[t + 1]].sent +=
				domain->peak;
	}
}

void place_run_phases(struct placer *placer, const struct place_job *job,
		      const u32 *gpu_hosts, struct place_cost *cost)
{
	struct run run = { placer, gpu_hosts, cost };

	if (job->collective == PLACE_HALVING_DOUBLING)
		run_halving_doubling(&run, job->gpus);
	else if (job->collective == PLACE_RING)
		run_ring(&run, job->gpus);
	else if (job->collective == PLACE_PARAMETER_SERVER)
		run_parameter_server(&run, job->gpus);
	else
		run_ina(&run, job);
}

double place_least_gbps(const struct place_job *job)
{
	if (job->collective == PLACE_HALVING_DOUBLING)
		return job->gbps / 2;
	if (job->collective == PLACE_RING)
		return job->gbps * (2 - 2.0 / job->gpus);
	return job->gbps;
}

double place_least_traffic(const struct place_job *job, u32 hosts, u32 most)
{
	u32 cube = cube_size(job->gpus);
	double traffic = 0, inner = log2(most);

	if (hosts == 1)
		return 0;
	if (job->collective == PLACE_RING)
		return hosts * (1 - 1.0 / job->gpus);
	if (job->collective == PLACE_PARAMETER_SERVER)
		return job->gpus - most;
	if (job->collective == PLACE_INA)
		return hosts / 2.0;
	/*
	 * Among s corners, each has on average at most log2(s) neighbours. And
	 * in one phase and its return, any host sends half of the model.
	 */
	for (u32 step = cube / 2; step; step /= 2) {
		traffic += step * (1 - fmin(inner, 1));
		inner = fmax(inner - 1, 0);
	}
	return fmax(traffic, hosts / 2.0);
}
