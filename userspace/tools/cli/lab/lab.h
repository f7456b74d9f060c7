/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/lab is ina lab. lab.c has its subcommands, and cluster.h the options that
 * build the test network from a cluster's file.
 * May use: plan, tools/cli/cluster, tools/console, tools/lab,
 * tools/operate/launch.
 */
#ifndef INA_TOOLS_CLI_LAB_LAB_H
#define INA_TOOLS_CLI_LAB_LAB_H

/* For the table in main.c; see struct cli_command. */
int lab_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_LAB_LAB_H */
