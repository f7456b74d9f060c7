/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The HTML page of ina plan. */
#ifndef INA_TOOLS_DRAW_PAGE_H
#define INA_TOOLS_DRAW_PAGE_H

#include <stdio.h>

#include <plan/whole/whole.h>

/**
 * whole_write_page() - write a plan as one self-contained HTML page
 * @out: where to write
 * @whole: after whole_plan()
 * @apply_line: the command that applies the routes, or NULL
 * @launch_line: the command that starts the job
 */
void whole_write_page(FILE *out, const struct whole *whole,
		      const char *apply_line, const char *launch_line);

#endif /* INA_TOOLS_DRAW_PAGE_H */
