/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The commands of ina. Each is a file here and a row in main.c. */
#ifndef INA_CLI_COMMANDS_H
#define INA_CLI_COMMANDS_H

#include "tools/console/args.h"

int bench_main(int argc, char **argv);
int cluster_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int job_main(int argc, char **argv);
int lab_main(int argc, char **argv);
int reducer_main(int argc, char **argv);
int place_main(int argc, char **argv);
int route_main(int argc, char **argv);
int route_apply_main(int argc, char **argv);
int route_withdraw_main(int argc, char **argv);
int setup_main(int argc, char **argv);
int sim_main(int argc, char **argv);
int switch_main(int argc, char **argv);
int top_main(int argc, char **argv);
int tune_main(int argc, char **argv);

/* NULL in a build without the libraries that they need. */
int path_main(int argc, char **argv) __attribute__((weak));
int plan_main(int argc, char **argv) __attribute__((weak));
int plan_exec_main(int argc, char **argv);

#endif /* INA_CLI_COMMANDS_H */
