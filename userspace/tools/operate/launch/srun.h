/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Matching a process that srun or another launcher has started to a plan's rank. */
#ifndef INA_TOOLS_OPERATE_LAUNCH_SRUN_H
#define INA_TOOLS_OPERATE_LAUNCH_SRUN_H

#include <plan/launch.h>

/**
 * launch_prepare_rank() - set this process's environment as the plan says
 * @launch: the plan's ranks
 * @path: the plan's file, for messages
 * @error: gets the reason for a failure
 *
 * Under srun, it also sets the variables that PyTorch and torchrun need.
 *
 * Return: 0, or -EINVAL if the launcher's processes do not match the plan.
 */
int launch_prepare_rank(const struct launch *launch, const char *path,
			char error[PLAN_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_LAUNCH_SRUN_H */
