/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * cli/admin has the administrator's commands, one to a file. job_print.h has
 * the text output of ina job, and screen.h the terminal handling of ina top.
 * May use: control, plan/cluster, tools/console, tools/operate.
 */
#ifndef INA_TOOLS_CLI_ADMIN_ADMIN_H
#define INA_TOOLS_CLI_ADMIN_ADMIN_H

/* For the table in main.c; see struct cli_command. */
int doctor_main(int argc, char **argv);
int job_main(int argc, char **argv);
int setup_main(int argc, char **argv);
int switch_main(int argc, char **argv);
int top_main(int argc, char **argv);
int tune_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_ADMIN_ADMIN_H */
