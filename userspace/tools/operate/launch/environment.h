/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Gives a process the environment of one of a plan's ranks. */
#ifndef INA_TOOLS_OPERATE_LAUNCH_ENVIRONMENT_H
#define INA_TOOLS_OPERATE_LAUNCH_ENVIRONMENT_H

#include <plan/launch.h>

/* Each sets a variable, unless it is set, or the value is NULL or negative. */
void launch_suggest(const char *name, const char *text);
void launch_suggest_number(const char *name, int number);

/* Sets this process's variables and CPUs. An INA_ variable that is set stays. */
void launch_follow(const struct launch *launch, u32 index);

#endif /* INA_TOOLS_OPERATE_LAUNCH_ENVIRONMENT_H */
