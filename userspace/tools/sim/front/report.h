/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a study found: as a table, as JSON and as plots. */
#ifndef INA_SIM_FRONT_REPORT_H
#define INA_SIM_FRONT_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include <tools/sim/study/run.h>

struct report {
	const char *scenario; /* passes ina_is_displayable() */
	const struct study *study;
	const struct study_result *result;
};

/**
 * report_print() - print a study's result as a table
 * @out: where to
 * @report: the study and its result
 */
void report_print(FILE *out, const struct report *report);

/**
 * report_json() - a study's result as JSON
 * @report: the study and its result
 *
 * Return: a new reference.
 */
json_t *report_json(const struct report *report);

/**
 * report_draw() - plot each job's windows and slots over time
 * @out: gets the SVG
 * @report: the study and its result
 */
void report_draw(FILE *out, const struct report *report);

#endif /* INA_SIM_FRONT_REPORT_H */
