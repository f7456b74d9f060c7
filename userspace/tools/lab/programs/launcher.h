/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Host names and settings for mpirun and torchrun. */
#ifndef INA_TOOLS_LAB_PROGRAMS_LAUNCHER_H
#define INA_TOOLS_LAB_PROGRAMS_LAUNCHER_H

#include "tools/lab/topology/nodes.h"

/**
 * launcher_prepare() - write the hosts' names, and the launcher's replacement for ssh
 * @lab: its hosts are added to the lab's own /etc/hosts
 */
void launcher_prepare(const struct lab *lab);

/* Sets the variables of the launcher that is about to run on @host. */
void launcher_set_environment(const struct lab *lab, unsigned int host);

#endif /* INA_TOOLS_LAB_PROGRAMS_LAUNCHER_H */
