/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The supervisor's calls for the lab's inads. lab.h has those of other processes. */
#ifndef INA_TOOLS_LAB_PROGRAMS_DAEMON_H
#define INA_TOOLS_LAB_PROGRAMS_DAEMON_H

#include "tools/lab/topology/nodes.h"

/**
 * daemons_start() - configure and start the inads, and wait until all are ready
 * @lab: after network_build()
 */
void daemons_start(struct lab *lab);

/* For each child that the supervisor reaps. Ignores one that is not an inad. */
void daemon_note_exit(struct lab *lab, pid_t pid, int status);

#endif /* INA_TOOLS_LAB_PROGRAMS_DAEMON_H */
