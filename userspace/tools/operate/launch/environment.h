/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/launch helps to start a job's processes. slurm.h asks Slurm about the
 * cluster, and partition.h places a job within one of its partitions. In each
 * process, this header and srun.h set the environment that a plan gives the
 * rank, and reducer.h runs a dedicated reducer. srun.c and reducer.c read the
 * launcher's variables with libina's own code, so that both agree on them.
 * May use: lib, plan, tools/console.
 */
#ifndef INA_TOOLS_OPERATE_LAUNCH_ENVIRONMENT_H
#define INA_TOOLS_OPERATE_LAUNCH_ENVIRONMENT_H

#include <plan/launch.h>

/* Each sets a variable, unless it is already set or the value is NULL or negative. */
void launch_setenv(const char *name, const char *text);
void launch_setenv_number(const char *name, int number);

/**
 * launch_set_environment() - give this process a planned rank's GPU, CPUs and NIC
 * @launch: the plan's ranks
 * @index: which of them this process is
 *
 * Sets variables, and pins the calling thread. An INA_ variable that is already
 * set keeps its value.
 */
void launch_set_environment(const struct launch *launch, u32 index);

#endif /* INA_TOOLS_OPERATE_LAUNCH_ENVIRONMENT_H */
