/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Printing the operator's reports. They hold others' text, so all but printable
 * ASCII leaves as an escape.
 */
#ifndef INA_CLI_SHOW_H
#define INA_CLI_SHOW_H

#include <tools/operate/operate.h>

#define CLI_JSON_OPTION { "json", no_argument, NULL, 'J' }

/* Prints one line, and its end. */
void show_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* From now on, cuts lines to @columns and drops those after @rows. */
void show_limit(unsigned int columns, unsigned int rows);

/* Prints @report as JSON or through @plain, and frees it. */
void show_report(json_t *report, bool json, void (*plain)(json_t *report));
/* Prints @error, and returns the exit status for the errno @err. */
int show_failure(int err, const char *error);

/* Short texts for a table. They last until the end of the statement. */
struct cell {
	char text[1024];
};

/* "0-3,7", or "-" */
struct cell cell_ranks(const json_t *ranks);
struct cell cell_user(json_int_t uid);
/* "name 1, other 2" for the members that are not 0, or "none" */
struct cell cell_numbers(json_t *object);

/* Says so if @report lacks the engine's flows. */
void show_blind_spot(const json_t *report);

#endif /* INA_CLI_SHOW_H */
