/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The plain reports of ina route apply and withdraw. */
#ifndef INA_TOOLS_CLI_ROUTE_APPLY_PRINT_H
#define INA_TOOLS_CLI_ROUTE_APPLY_PRINT_H

#include <jansson.h>

/* The last line is "N of M inads @verb". */
void rollout_print(FILE *out, const json_t *report, const char *verb);
/* Names each node that failed, on standard error. */
void rollout_warn(const json_t *report);
void rollout_print_event(FILE *out, const json_t *event);

#endif /* INA_TOOLS_CLI_ROUTE_APPLY_PRINT_H */
