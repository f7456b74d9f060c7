/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A progress bar on standard error, if that is a terminal and the work is long. */
#ifndef INA_TOOLS_CONSOLE_PROGRESS_H
#define INA_TOOLS_CONSOLE_PROGRESS_H

#include <stdbool.h>

/* Starts zeroed. */
struct cli_progress {
	double next;
	bool shown;
};

/**
 * cli_progress_due() - tell whether it is time to draw
 * @bar: its first call starts the clock; the bar appears half a second later
 */
bool cli_progress_due(struct cli_progress *bar);

/**
 * cli_progress_show() - draw the bar
 * @bar: the bar
 * @done: from 0 to 1
 * @format: as for printf(), the text after the bar
 */
void cli_progress_show(struct cli_progress *bar, double done,
		       const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/**
 * cli_progress_end() - erase the bar
 * @bar: need not have been drawn
 */
void cli_progress_end(struct cli_progress *bar);

#endif /* INA_TOOLS_CONSOLE_PROGRESS_H */
