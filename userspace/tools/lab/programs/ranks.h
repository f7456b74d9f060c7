/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The programs that run on a lab's nodes. daemon.c starts the inads, with the
 * files of daemon_config.c. ranks.c starts the user's command with the variables
 * of environment.c, or of launcher.c if it is mpirun or torchrun, and output.c
 * forwards what it prints. May use: plan, tools/lab/topology.
 */
#ifndef INA_TOOLS_LAB_PROGRAMS_RANKS_H
#define INA_TOOLS_LAB_PROGRAMS_RANKS_H

#include "tools/lab/topology/nodes.h"

/**
 * ranks_run() - run a command on every host, and wait for all ranks
 * @lab: with its network built and its daemons running
 * @command: ends with NULL
 *
 * Context: the supervisor. Kills all its children before it returns.
 *
 * Return: 1 if a rank failed or a stop signal came, else 0.
 */
int ranks_run(struct lab *lab, char **command);

#endif /* INA_TOOLS_LAB_PROGRAMS_RANKS_H */
