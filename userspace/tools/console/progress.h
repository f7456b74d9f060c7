/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A progress bar on standard error, if that is a terminal and the work is long. */
#ifndef INA_CLI_PROGRESS_H
#define INA_CLI_PROGRESS_H

#include <stdbool.h>

/* Starts zeroed. */
struct cli_progress {
	double next;
	bool shown;
};

/* Whether it is time to draw. */
bool cli_progress_due(struct cli_progress *bar);
/* @done is from 0 to 1. */
void cli_progress_show(struct cli_progress *bar, double done,
		       const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void cli_progress_end(struct cli_progress *bar);

#endif /* INA_CLI_PROGRESS_H */
