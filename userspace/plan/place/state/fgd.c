// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Fragmentation gradient descent (Weng et al., ATC '23). A host's fragmentation
 * is the free GPU capacity that a task drawn from the workload could not use:
 * all of it if the task does not fit, and else that of the GPUs with too little
 * left. A task goes where that grows least.
 *
 * As in the authors' simulator, the workload is the most frequent kinds of task
 * that make up 95% of all, memory is no part of a kind, and a host's score is
 * the sigmoid of the change in whole percent. Of equal hosts the first wins, in
 * an order that is drawn once.
 */
#include "fgd.h"
#include "gpus.h"
#include "state.h"

#define TYPICAL_SHARE 0.95
#define SCORE_MAX 100
#define MEMO_SIZE 65536

struct task_kind {
	u32 gpus, milli;
	double cpus, weight;
	const char *types;
	bool *wanted; /* by type */
};

struct fgd {
	struct task_kind *kinds;
	u32 count, seed;
	struct {
		u64 state;
		double gpus;
	} memo[MEMO_SIZE];
};

static int by_demand(const void *left, const void *right)
{
	const struct task_kind *a = left, *b = right;

	return compare_numbers(a->gpus, b->gpus)	   ?:
		       compare_numbers(a->milli, b->milli) ?:
		       plan_ascending(&a->cpus, &b->cpus)  ?:
		       strcmp(a->types ?: "", b->types ?: "");
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct task_kind *a = left, *b = right;

	return compare_numbers(b->weight, a->weight) ?: by_demand(b, a);
}

/* A job larger than any host counts as tasks of a whole host each. */
static struct task_kind kind_of(const struct placer *placer,
				const struct place_job *job)
{
	u32 gpus = ina_min(job->gpus, placer->most_gpus);

	return (struct task_kind){
		.gpus = gpus,
		.milli = job_milli(job),
		.cpus = job->cpus * (gpus ?: 1),
		.weight = gpus ? floor((double)job->gpus / gpus) : 1,
		.types = job->gpu_types,
	};
}

void placer_expect(struct placer *placer, const struct place_job *jobs,
		   u32 count, u32 seed)
{
	struct task_kind *kinds = must_alloc(count, sizeof(*kinds));
	struct fgd *fgd = must_alloc(1, sizeof(*fgd));
	double all = 0, typical = 0;
	u32 distinct = 0;

	for (u32 i = 0; i < count; i++)
		kinds[i] = kind_of(placer, &jobs[i]);
	qsort(kinds, count, sizeof(*kinds), by_demand);
	for (u32 i = 0; i < count; i++) {
		all += kinds[i].weight;
		if (distinct && !by_demand(&kinds[distinct - 1], &kinds[i]))
			kinds[distinct - 1].weight += kinds[i].weight;
		else
			kinds[distinct++] = kinds[i];
	}
	qsort(kinds, distinct, sizeof(*kinds), most_frequent_first);
	while (typical < TYPICAL_SHARE * all)
		typical += kinds[fgd->count++].weight;
	for (u32 i = 0; i < fgd->count; i++) {
		kinds[i].weight /= typical;
		kinds[i].wanted = must_alloc(placer->type_count, sizeof(bool));
		place_match_types(placer, kinds[i].types, kinds[i].wanted);
	}
	fgd->kinds = kinds;
	fgd->seed = seed;
	fgd_free(placer->fgd);
	placer->fgd = fgd;
}

void fgd_free(struct fgd *fgd)
{
	if (!fgd)
		return;
	for (u32 i = 0; i < fgd->count; i++)
		free(fgd->kinds[i].wanted);
	free(fgd->kinds);
	free(fgd);
}

/* In thousandths of a GPU. A task without a GPU can use none. */
static u32 unusable(const struct task_kind *kind, const struct device *gpus,
		    u32 count, double cpus)
{
	u32 all = 0, usable = 0, fitting = 0;

	for (u32 i = 0; i < count; i++) {
		bool fits = gpus[i].milli >= kind->milli &&
			    kind->wanted[gpus[i].type];

		all += gpus[i].milli;
		usable += fits * gpus[i].milli;
		fitting += fits;
	}
	if (!kind->gpus || fitting < kind->gpus || kind->cpus > cpus + 1e-6)
		return all;
	return all - usable;
}

static u64 scramble(u64 bits)
{
	for (u32 round = 0; round < 2; round++) {
		bits = (bits + 1) * 0x9e3779b97f4a7c15ULL;
		bits ^= bits >> 32;
	}
	return bits;
}

u32 fgd_order(const struct placer *placer, const struct gpu_host *gpu_host)
{
	return scramble((u64)placer->fgd->seed << 32 | gpu_host->host);
}

/* Hosts are mostly in the same few states, so each state's value is kept. */
static double fragmentation(struct fgd *fgd, const struct device *gpus,
			    u32 count, double cpus)
{
	u64 state;
	double *value;

	memcpy(&state, &cpus, sizeof(state));
	state = scramble(~state);
	for (u32 i = 0; i < count; i++)
		state += scramble((u64)gpus[i].type << 16 | gpus[i].milli);
	value = &fgd->memo[state % MEMO_SIZE].gpus;
	if (fgd->memo[state % MEMO_SIZE].state == state)
		return *value;
	fgd->memo[state % MEMO_SIZE].state = state;
	*value = 0;
	for (u32 i = 0; i < fgd->count; i++)
		*value += fgd->kinds[i].weight *
			  unusable(&fgd->kinds[i], gpus, count, cpus) /
			  CLUSTER_MILLI;
	return *value;
}

double fgd_cost(const struct placer *placer, const struct gpu_host *gpu_host,
		const struct place_job *job, u32 gpus, u32 device)
{
	double cpus = gpu_host->cpus - job->cpus * (gpus ?: 1), growth;
	struct device after[CLUSTER_GPUS_MAX];

	if (!placer->fgd)
		return 0;
	for (u32 i = 0; i < gpu_host->gpus; i++) {
		after[i] = gpu_host->devices[i];
		if (job->milli ? i != device :
				 !gpus || after[i].milli < CLUSTER_MILLI ||
					 !placer->wanted[after[i].type])
			continue;
		after[i].milli -= job_milli(job);
		gpus--;
	}
	growth = fragmentation(placer->fgd, after, gpu_host->gpus, cpus) -
		 fragmentation(placer->fgd, gpu_host->devices, gpu_host->gpus,
			       gpu_host->cpus);
	return -floor(SCORE_MAX / (1 + exp(growth)) + PLACE_EPSILON);
}
