/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/doctor is ina doctor. doctor.c runs a table of checks, which the
 * other files hold by subject. Each check reports through finding.h, and
 * changes nothing on the machine. To add one, write its function and give it a
 * row in that table.
 * May use: control, plan, tools/operate/firewall, tools/operate/local,
 * tools/operate/remote.
 */
#ifndef INA_TOOLS_OPERATE_DOCTOR_DOCTOR_H
#define INA_TOOLS_OPERATE_DOCTOR_DOCTOR_H

#include <jansson.h>

#include "options.h"

/**
 * doctor_report() - run all checks
 * @options: what to check besides this machine
 *
 * Return: the report. Its "broken" counts the findings that need repair.
 */
json_t *doctor_report(const struct doctor_options *options);

#endif /* INA_TOOLS_OPERATE_DOCTOR_DOCTOR_H */
