/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A model's layers, from the graph.txt that PipeDream's profiler writes. */
#ifndef INA_SIM_FRONT_PROFILE_H
#define INA_SIM_FRONT_PROFILE_H

#include <tools/sim/config/study.h>

/*
 * Adds the layers to @job in the order in which they run. Returns 0, or -EINVAL
 * with the file, the line and the cause in @error.
 */
int profile_read(const char *path, struct study_job *job,
		 char error[INA_ERROR_BYTES]);

#endif /* INA_SIM_FRONT_PROFILE_H */
