/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/rank has the commands that run as one process of a job: ina bench and ina
 * reducer.
 * May use: control, lib, tools/bench, tools/console, tools/operate/launch.
 */
#ifndef INA_TOOLS_CLI_RANK_RANK_H
#define INA_TOOLS_CLI_RANK_RANK_H

/* For the table in main.c; see struct cli_command. */
int bench_main(int argc, char **argv);
int reducer_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_RANK_RANK_H */
