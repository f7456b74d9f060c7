/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The text forms of jobs_report(), for ina job list and ina job show. */
#ifndef INA_TOOLS_CLI_ADMIN_JOB_PRINT_H
#define INA_TOOLS_CLI_ADMIN_JOB_PRINT_H

#include <jansson.h>

void job_print_list(json_t *report);
void job_print_details(json_t *report);

#endif /* INA_TOOLS_CLI_ADMIN_JOB_PRINT_H */
