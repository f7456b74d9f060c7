/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a study has measured. */
#ifndef INA_SIM_STUDY_RESULT_H
#define INA_SIM_STUDY_RESULT_H

#include <tools/sim/config/study.h>

#define STUDY_SAMPLES_MAX 256

/* One job in one interval. The windows are those of its worker 0. */
struct study_sample {
	float link_window, aggregator_window; /* at the interval's end */
	float slot_share; /* the mean over the interval */
};

struct study_job_result {
	bool finished;
	u32 iterations; /* that all workers have finished */
	/* From its start to its end, or to the study's if it is not finished. */
	double completion_s;
	double gbps; /* of sums that each worker got, over that time */
	double slot_share; /* mean share of all slots that it held in that time */
	double merged; /* share of its fragments that reached the reducer whole */
	u32 most_slots; /* that it held at once in one endpoint */
	struct study_sample sample[STUDY_SAMPLES_MAX];
};

struct study_result {
	double simulated_s;
	double mean_completion_s;
	double slot_use; /* mean share of all slots that were held */
	double jain; /* Jain's index of the jobs' gbps */
	u64 events, drops;
	struct ina_switch_counters switched;
	u32 samples;
	double sample_s; /* sample i ends at (i + 1) * sample_s */
	struct study_job_result job[STUDY_JOBS_MAX];
};

#endif /* INA_SIM_STUDY_RESULT_H */
