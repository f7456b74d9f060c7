/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What /proc says of another process. */
#ifndef INA_UTIL_PROCESS_H
#define INA_UTIL_PROCESS_H

#include <core/types.h>
#include <sys/types.h>

struct ina_process {
	char name[16];
	bool stopped; /* by a signal */
	bool only_forked; /* it has run no program of its own, as a subshell */
	pid_t parent;
	unsigned long long started; /* in clock ticks since the boot */
};

/**
 * ina_process_read() - read a process's state, from any thread
 * @pid: in the caller's PID namespace
 * @process: all zeros unless this returns true
 */
bool ina_process_read(pid_t pid, struct ina_process *process);

/**
 * ina_process_has_variable() - look into the environment that a process began with
 * @pid: in the caller's PID namespace
 * @name: the variable
 *
 * Return: false also for another user's process. Any thread may call this.
 */
bool ina_process_has_variable(pid_t pid, const char *name);

#endif /* INA_UTIL_PROCESS_H */
