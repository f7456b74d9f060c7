/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_UTIL_CGROUP_H
#define INA_UTIL_CGROUP_H

#include <core/types.h>

/*
 * The lowest CPU quota of a process's cgroup and those above it, in CPUs and
 * rounded up; ~0 if there is none. @list is its /proc/PID/cgroup, and @mount is
 * where cgroups of either version are mounted.
 */
u32 ina_cgroup_cpus(const char *list, const char *mount);

#endif /* INA_UTIL_CGROUP_H */
