/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/cluster is ina cluster. Its options.h has the options by which all
 * commands name a cluster.
 * May use: plan, tools/console, tools/draw.
 */
#ifndef INA_TOOLS_CLI_CLUSTER_CLUSTER_H
#define INA_TOOLS_CLI_CLUSTER_CLUSTER_H

/* For the table in main.c; see struct cli_command. */
int cluster_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_CLUSTER_CLUSTER_H */
