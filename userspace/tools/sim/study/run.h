/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Runs a study: training jobs share a network, and the result says how fast each
 * went. Packets are headers only, so that large networks are affordable. run.c
 * builds and measures it, rank.c drives a flow, training.c is the application on
 * it, and lanes.c turns each lane into a job.
 *
 * May use: tools/sim/config, tools/sim/net, tools/sim/cluster, lib/math.
 */
#ifndef INA_SIM_STUDY_RUN_H
#define INA_SIM_STUDY_RUN_H

#include "result.h"

/* Called many times a second; @done is from 0 to 1. False stops the run. */
typedef bool study_progress(void *context, double simulated_s, double done);

/**
 * study_run() - simulate a study to its end
 * @study: the study
 * @progress: may be NULL
 * @context: passed to @progress
 * @error: gets the cause of a failure
 *
 * Return: a result to free(), or NULL if the study fails study_check(), a job failed,
 * or @progress stopped it.
 */
struct study_result *study_run(const struct study *study,
			       study_progress *progress, void *context,
			       char error[STUDY_ERROR_BYTES]);

#endif /* INA_SIM_STUDY_RUN_H */
