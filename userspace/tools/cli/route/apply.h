/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ina route apply and ina route withdraw. */
#ifndef INA_TOOLS_CLI_ROUTE_APPLY_H
#define INA_TOOLS_CLI_ROUTE_APPLY_H

int route_apply_main(int argc, char **argv);
int route_withdraw_main(int argc, char **argv);

#endif /* INA_TOOLS_CLI_ROUTE_APPLY_H */
