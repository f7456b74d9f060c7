/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ina plan exec: runs one rank as a plan says. */
#ifndef INA_TOOLS_CLI_PLAN_EXEC_H
#define INA_TOOLS_CLI_PLAN_EXEC_H

int plan_exec_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_PLAN_EXEC_H */
