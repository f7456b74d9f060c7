/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Running a dedicated reducer. These functions take over the process: on a
 * failure they print it and exit, with status 2 if the environment is wrong.
 */
#ifndef INA_TOOLS_OPERATE_LAUNCH_REDUCER_H
#define INA_TOOLS_OPERATE_LAUNCH_REDUCER_H

#include <core/types.h>

/**
 * reducer_run() - reduce for the job that the INA_ variables describe, until it
 *	ends
 * @index: which of its INA_REDUCERS this is, from 0
 *
 * Return: 0, the exit status.
 */
int reducer_run(u32 index);

/**
 * reducer_run_launched() - become a reducer or a rank, by the launcher's numbering
 * @reducers: so many of the launcher's last processes are reducers
 * @command: what the others execute, as ranks of a job that is that much smaller
 *
 * Return: in a reducer, 0 once the job has ended. In a rank it does not return.
 */
int reducer_run_launched(u32 reducers, char **command);

#endif /* INA_TOOLS_OPERATE_LAUNCH_REDUCER_H */
