/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the experiments share: running a study, and printing figures over seeds. */
#ifndef INA_BENCH_SLOTS_RUN_H
#define INA_BENCH_SLOTS_RUN_H

#include <tools/draw/svg.h>
#include <tools/sim/study/run.h>
#include <util/macros.h>

#define MB 1000000

struct options {
	u32 seeds;
	const char *plots; /* a folder, or NULL */
};

/* One figure over the seeds. */
struct spread {
	double sum, least, most;
	u32 count;
};

void spread_add(struct spread *spread, double value);
double spread_mean(const struct spread *spread);
/* Prints a table's cell: the mean, and the range. */
void spread_print(const struct spread *spread, int digits);

/* From now on, gradients travel as float32 and not as integers. */
void use_floats(void);
/* Ends the program if the run fails. The result lasts until the next run. */
const struct study_result *run(struct study *study, enum study_policy policy,
			       u64 seed);
void save_plot(const struct options *options, const char *name,
	       const struct svg_plot *plot);

/* Gives each job so many dedicated reducers, and names that choice. */
const char *set_reducers(struct study *study, u32 reducers);
/* Jobs of four that never end, and talk more than they compute. */
struct study *equal_jobs(u32 jobs, u32 slots);

#endif /* INA_BENCH_SLOTS_RUN_H */
