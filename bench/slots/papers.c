// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The experiments of A2TP and of DSA. */

#include <stdlib.h>

#include "experiments.h"

/* The others are compared with the first, seed by seed. */
static const enum study_policy policies[] = {
	STUDY_ATP, STUDY_DEFAULT,   STUDY_A2TP,
	STUDY_DSA, STUDY_PARTITION, STUDY_NONE,
};

#define POLICIES ARRAY_SIZE(policies)

static void straggler_rows(const struct options *options, struct study *study,
			   const char *reducers)
{
	struct {
		struct spread gbps, gain, slots;
	} figure[POLICIES][2] = {};

	for (u32 seed = 1; seed <= options->seeds; seed++) {
		double atp[2] = {};

		for (u32 p = 0; p < POLICIES; p++) {
			const struct study_job_result *job =
				run(study, policies[p], seed)->job;

			for (u32 j = 0; j < 2; j++) {
				atp[j] = p ? atp[j] : job[j].gbps;
				spread_add(&figure[p][j].gbps, job[j].gbps);
				spread_add(&figure[p][j].gain,
					   job[j].gbps / atp[j]);
				spread_add(&figure[p][j].slots,
					   100 * job[j].slot_share);
			}
		}
	}
	for (u32 p = 0; p < POLICIES; p++) {
		printf("| %s | %s |", reducers,
		       study_policies[policies[p]].name);
		spread_print(&figure[p][0].gbps, 1);
		spread_print(&figure[p][0].gain, 2);
		spread_print(&figure[p][1].gain, 3);
		spread_print(&figure[p][1].slots, 1);
		putchar('\n');
	}
}

static void straggler_plot(const struct options *options, struct study *study)
{
	static double ms[3][STUDY_SAMPLES_MAX], slots[3][STUDY_SAMPLES_MAX],
		window[3][STUDY_SAMPLES_MAX];
	struct svg_series series[2][3];
	const struct svg_panel panels[] = {
		{ "Slots that the straggler's job holds", "time (ms)",
		  "share (%)", series[0], .count = 3 },
		{ "Its aggregator window", "time (ms)", "fragments", series[1],
		  .count = 3 },
	};

	for (u32 p = 0; p < 3; p++) {
		const struct study_result *result = run(study, policies[p], 1);
		const struct study_sample *sample = result->job[1].sample;

		for (u32 i = 0; i < result->samples; i++) {
			ms[p][i] = 1000 * (i + 1) * result->sample_s;
			slots[p][i] = 100 * sample[i].slot_share;
			window[p][i] = sample[i].aggregator_window;
		}
		series[0][p] =
			(struct svg_series){ study_policies[policies[p]].name,
					     ms[p], slots[p],
					     .count = result->samples };
		series[1][p] = series[0][p];
		series[1][p].y = window[p];
	}
	save_plot(options, "straggler",
		  &(struct svg_plot){ "A straggler beside a healthy job",
				      "simulated, seed 1", panels,
				      ARRAY_SIZE(panels) });
}

void straggler(const struct options *options)
{
	struct study *study = study_builtin("straggler");

	straggler_plot(options, study);
	puts("| reducers | policy | healthy job, Gbit/s | healthy job / atp | straggler's job / atp | straggler's slots, % |\n"
	     "|---|---|---|---|---|---|");
	straggler_rows(options, study, set_reducers(study, 1));
	straggler_rows(options, study, set_reducers(study, 0));
	study_free(study);
}

static const double sweep[] = { 220, 440, 890, 1775, 3550 };

struct curves {
	double mean[POLICIES][ARRAY_SIZE(sweep)];
	double low[POLICIES][ARRAY_SIZE(sweep)],
		high[POLICIES][ARRAY_SIZE(sweep)];
};

/* "none", the last policy, has no use for slots. */
#define SWEPT (POLICIES - 1)

static void preemption_row(const struct options *options, struct study *study,
			   u32 point, struct curves *curves)
{
	struct spread atp_ms = {}, gain[SWEPT] = {};

	study->network.slots = sweep[point];
	for (u32 seed = 1; seed <= options->seeds; seed++) {
		double atp = run(study, STUDY_ATP, seed)->mean_completion_s;

		spread_add(&atp_ms, 1000 * atp);
		for (u32 p = 1; p < SWEPT; p++)
			spread_add(&gain[p],
				   atp / run(study, policies[p], seed)
						   ->mean_completion_s);
	}
	printf(" %u |", study->network.slots);
	spread_print(&atp_ms, 2);
	for (u32 p = 1; p < SWEPT; p++) {
		spread_print(&gain[p], 2);
		curves->mean[p][point] = spread_mean(&gain[p]);
		curves->low[p][point] = gain[p].least;
		curves->high[p][point] = gain[p].most;
	}
	putchar('\n');
}

static void preemption_plot(const struct options *options,
			    const struct curves curves[2])
{
	struct svg_series series[2][SWEPT - 1];
	struct svg_panel panels[2];

	for (u32 i = 0; i < 2; i++) {
		for (u32 p = 1; p < SWEPT; p++)
			series[i][p - 1] = (struct svg_series){
				study_policies[policies[p]].name,
				sweep,
				curves[i].mean[p],
				curves[i].low[p],
				curves[i].high[p],
				ARRAY_SIZE(sweep),
				.marked = true
			};
		panels[i] = (struct svg_panel){ i ? "Ranks as reducers" :
						    "A dedicated reducer",
						"slots",
						"times as fast as atp",
						series[i],
						SWEPT - 1,
						.log_x = true,
						.tight_y = true };
	}
	save_plot(
		options, "preemption",
		&(struct svg_plot){ "Mean completion time of 8 jobs of 8",
				    "simulated; mean and range over the seeds",
				    panels, ARRAY_SIZE(panels) });
}

void preemption(const struct options *options)
{
	struct study *study = study_builtin("preemption");
	struct curves curves[2];

	printf("| reducers | slots | atp, ms |");
	for (u32 p = 1; p < SWEPT; p++)
		printf(" %s |", study_policies[policies[p]].name);
	puts("\n|---|---|---|---|---|---|---|");
	for (u32 i = 0; i < 2; i++) {
		for (u32 point = 0; point < ARRAY_SIZE(sweep); point++) {
			printf("| %s |", set_reducers(study, !i));
			preemption_row(options, study, point, &curves[i]);
		}
	}
	preemption_plot(options, curves);
	study_free(study);
}
