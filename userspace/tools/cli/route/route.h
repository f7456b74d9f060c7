/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/route is ina route. route.c plans and checks, and apply.h hands plans to
 * the inads. options.h has the planner's options, which ina plan takes too.
 * May use: plan, tools/cli/cluster, tools/console, tools/draw, tools/operate.
 */
#ifndef INA_TOOLS_CLI_ROUTE_ROUTE_H
#define INA_TOOLS_CLI_ROUTE_ROUTE_H

/* For the table in main.c; see struct cli_command. */
int route_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_ROUTE_ROUTE_H */
