// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The default policy against the best other one, over many conditions. */

#include <math.h>

#include "experiments.h"

static const u32 slot_counts[] = { 128, 512, 2048 };
static const u32 job_counts[] = { 2, 6 };

enum straggling {
	STEADY,
	SLOW, /* in every second job, one worker sends at a tenth of the rate */
	LATE, /* every worker starts each iteration up to 300 us late */
	STRAGGLINGS
};

static const char *const straggling_names[] = { "none", "slow", "late" };

static void straggle(struct study *study, enum straggling how)
{
	for (u32 i = 0; i < study->jobs; i++) {
		struct study_job *job = &study->job[i];

		job->stragglers = how == SLOW && i % 2;
		job->straggler[0] = (struct study_straggler){ 3, .rate = 0.1 };
		if (how == LATE)
			job->jitter = 300 * INA_US;
	}
}

/* The geometric mean of the jobs' rates: a slow job counts like a fast one. */
static double score(struct study *study, enum study_policy policy, u64 seed)
{
	const struct study_result *result = run(study, policy, seed);
	double sum = 0;

	for (u32 i = 0; i < study->jobs; i++)
		sum += log(result->job[i].gbps);
	return exp(sum / study->jobs);
}

struct summary {
	struct spread to_best, to_none; /* over the cells */
};

/* @none is filled once, for all cells that differ only in their endpoint. */
static void cell(const struct options *options, struct study *study,
		 struct spread *none, struct summary *summary)
{
	struct spread gbps[STUDY_POLICIES] = { [STUDY_NONE] = *none };
	u32 best = STUDY_NONE;
	double ours;

	for (u32 p = 0; p < STUDY_POLICIES; p++) {
		while (gbps[p].count < options->seeds)
			spread_add(&gbps[p],
				   score(study, p, gbps[p].count + 1));
		if (p != STUDY_DEFAULT && gbps[p].sum > gbps[best].sum)
			best = p;
	}
	*none = gbps[STUDY_NONE];
	ours = gbps[STUDY_DEFAULT].sum;
	spread_add(&summary->to_best, ours / gbps[best].sum);
	spread_add(&summary->to_none, ours / gbps[STUDY_NONE].sum);
	spread_print(&gbps[STUDY_DEFAULT], 1);
	printf(" %.2f %s | %.2f |", ours / gbps[best].sum,
	       study_policies[best].name, ours / gbps[STUDY_NONE].sum);
}

static void row(const struct options *options, u32 index,
		struct summary summary[2])
{
	static struct spread none[ARRAY_SIZE(job_counts) * STRAGGLINGS][2];
	u32 slots = slot_counts[index % ARRAY_SIZE(slot_counts)];
	u32 rest = index / ARRAY_SIZE(slot_counts), how = rest % STRAGGLINGS;
	u32 jobs = job_counts[rest / STRAGGLINGS % ARRAY_SIZE(job_counts)];
	struct study *study = equal_jobs(jobs, slots);

	study->network.one_armed = rest / STRAGGLINGS / ARRAY_SIZE(job_counts);
	straggle(study, how);
	printf("| %s | %u | %s | %u |",
	       study->network.one_armed ? "one-armed" : "in path", jobs,
	       straggling_names[how], slots);
	for (u32 i = 0; i < 2; i++) {
		set_reducers(study, !i);
		cell(options, study, &none[rest % ARRAY_SIZE(none)][i],
		     &summary[i]);
	}
	putchar('\n');
	study_free(study);
}

void grid(const struct options *options)
{
	u32 rows = 2 * ARRAY_SIZE(job_counts) * STRAGGLINGS *
		   ARRAY_SIZE(slot_counts);
	struct summary summary[2] = {};

	puts("| endpoint | jobs | straggling | slots | dedicated: Gbit/s | / best | / none | ranks: Gbit/s | / best | / none |\n"
	     "|---|---|---|---|---|---|---|---|---|---|");
	for (u32 i = 0; i < rows; i++)
		row(options, i, summary);
	puts("\n| reducers | default / best, over the cells | default / none |\n"
	     "|---|---|---|");
	for (u32 i = 0; i < 2; i++) {
		printf("| %s |", i ? "ranks" : "dedicated");
		spread_print(&summary[i].to_best, 3);
		spread_print(&summary[i].to_none, 3);
		putchar('\n');
	}
}

/* The grid's jobs plan on equal shares of an endpoint. These each plan on all. */
void overload(const struct options *options)
{
	puts("| reducers | jobs | default, Gbit/s | / best | / none |\n"
	     "|---|---|---|---|---|");
	for (u32 i = 0; i < 2 * ARRAY_SIZE(job_counts); i++) {
		struct study *study = equal_jobs(job_counts[i / 2], 512);

		study->network.one_armed = 1;
		study->network.one_armed_share = 1;
		printf("| %s | %u |", set_reducers(study, i % 2 == 0),
		       study->jobs);
		cell(options, study, &(struct spread){}, &(struct summary){});
		putchar('\n');
		study_free(study);
	}
}
