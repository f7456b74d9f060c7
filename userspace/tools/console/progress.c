// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <util/clock.h>

#include "progress.h"

#define CLEAR_LINE "\r\033[K"
#define BAR "####################"
#define FIRST_SECONDS 0.5
#define REDRAW_SECONDS 0.2

bool cli_progress_due(struct cli_progress *bar)
{
	double now = (double)ina_now_ns() / INA_SECOND;

	if (!bar->next)
		bar->next = isatty(STDERR_FILENO) ? now + FIRST_SECONDS :
						    INFINITY;
	if (now < bar->next)
		return false;
	bar->next = now + REDRAW_SECONDS;
	return true;
}

void cli_progress_show(struct cli_progress *bar, double done,
		       const char *format, ...)
{
	int width = strlen(BAR);
	va_list args;

	done = fmin(fmax(done, 0), 1);
	fprintf(stderr, CLEAR_LINE "[%-*.*s] %3.0f%% ", width,
		(int)(done * width), BAR, done * 100);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	bar->shown = true;
}

void cli_progress_end(struct cli_progress *bar)
{
	if (bar->shown)
		fputs(CLEAR_LINE, stderr);
}
