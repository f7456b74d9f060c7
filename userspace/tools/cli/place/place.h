/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/place is ina place, with its subcommands in defrag.h and replay.h.
 * options.h, slurm.h and print.h also serve ina plan.
 * May use: plan, tools/cli/cluster, tools/console, tools/draw,
 * tools/operate/launch.
 */
#ifndef INA_TOOLS_CLI_PLACE_PLACE_H
#define INA_TOOLS_CLI_PLACE_PLACE_H

/* For the table in main.c; see struct cli_command. */
int place_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_PLACE_PLACE_H */
