/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/sim is ina sim: it loads a scenario, runs the simulator and prints the
 * result.
 * May use: tools/console, tools/draw, tools/sim.
 */
#ifndef INA_TOOLS_CLI_SIM_SIM_H
#define INA_TOOLS_CLI_SIM_SIM_H

/* For the table in main.c; see struct cli_command. */
int sim_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_SIM_SIM_H */
