/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two plain forms of jobs_report(). */
#ifndef INA_CLI_JOB_PRINT_H
#define INA_CLI_JOB_PRINT_H

#include <jansson.h>

void job_print_list(json_t *report);
void job_print_details(json_t *report);

#endif /* INA_CLI_JOB_PRINT_H */
