/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Printing operate's reports. They hold text from other users and machines, so
 * every byte but printable ASCII is printed as an escape.
 */
#ifndef INA_TOOLS_CLI_SHOW_H
#define INA_TOOLS_CLI_SHOW_H

#include <jansson.h>

#include <core/types.h>

#define CLI_JSON_OPTION { "json", no_argument, NULL, 'J' }

/**
 * show_line() - print one line, escaped
 * @format: as for printf(), without the newline
 */
void show_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/**
 * show_limit() - fit the following lines to a terminal
 * @columns: longer lines are cut
 * @rows: further lines are dropped
 */
void show_limit(unsigned int columns, unsigned int rows);

/**
 * show_report() - print a report
 * @report: is freed
 * @json: print it as JSON
 * @plain: prints it otherwise
 */
void show_report(json_t *report, bool json, void (*plain)(json_t *report));

/**
 * show_failure() - print a failure on standard error
 * @err: an errno, of either sign
 * @error: the reason
 *
 * Return: the exit status: 2 for EINVAL, else 1.
 */
int show_failure(int err, const char *error);

/*
 * Text for one cell of a table. Returned by value, so use it within the
 * statement.
 */
struct cell {
	char text[1024];
};

/**
 * cell_ranks() - format ranks like "0-3,7", or "-" for none
 * @ranks: a sorted JSON array
 */
struct cell cell_ranks(const json_t *ranks);

/**
 * cell_user() - format a user's name
 * @uid: is shown itself if it has no name
 */
struct cell cell_user(json_int_t uid);

/**
 * cell_numbers() - format counters like "name 1, other 2", or "none"
 * @object: its members that are 0 are left out
 */
struct cell cell_numbers(json_t *object);

/**
 * show_missing_inad() - say so if the engine's flows are missing for want of inad
 * @report: from jobs_report() or meter_read()
 */
void show_missing_inad(const json_t *report);

#endif /* INA_TOOLS_CLI_SHOW_H */
