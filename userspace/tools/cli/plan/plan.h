/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/plan is ina plan, which combines ina place, ina route and ina path.
 * commands.h builds the shell commands that it prints, and exec.h is ina plan
 * exec. The folder is built only with hwloc and expat.
 * May use: plan, tools/cli/cluster, tools/cli/path, tools/cli/place,
 * tools/cli/route, tools/console, tools/draw, tools/operate.
 */
#ifndef INA_TOOLS_CLI_PLAN_PLAN_H
#define INA_TOOLS_CLI_PLAN_PLAN_H

/* For the table in main.c. NULL in a build without hwloc or expat. */
int plan_main(int argc, char **argv) __attribute__((weak));

#endif /* INA_TOOLS_CLI_PLAN_PLAN_H */
