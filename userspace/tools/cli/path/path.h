/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/path is ina path. Its options.h, which opens a host's topology, also
 * serves ina plan. The folder is built only with hwloc and expat.
 * May use: plan, tools/console, tools/draw.
 */
#ifndef INA_TOOLS_CLI_PATH_PATH_H
#define INA_TOOLS_CLI_PATH_PATH_H

/* For the table in main.c. NULL in a build without hwloc or expat. */
int path_main(int argc, char **argv) __attribute__((weak));

#endif /* INA_TOOLS_CLI_PATH_PATH_H */
