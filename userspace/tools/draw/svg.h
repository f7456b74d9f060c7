/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Line plots as SVG: panels one above the other. All text is UTF-8. */
#ifndef INA_DRAW_SVG_H
#define INA_DRAW_SVG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* @x ascends. A point that is not finite is left out. */
struct svg_series {
	const char *name; /* NULL: not in the legend */
	const double *x, *y;
	const double *low, *high; /* optional: a bar through each point */
	size_t count;
	bool marked; /* with a dot on each point */
	bool guide; /* a limit or a target: grey and dashed */
};

/* Series take their colours in order, so like panels match. */
struct svg_panel {
	const char *title;
	const char *x_label, *y_label; /* with the unit: "time (ms)" */
	const struct svg_series *series;
	size_t count;
	bool log_x; /* ticks at powers of two */
	bool tight_y; /* the axis need not reach 0 */
};

struct svg_plot {
	const char *title, *subtitle; /* optional */
	const struct svg_panel *panels;
	size_t count;
};

/* Writes at most @letters of @text, so that XML and HTML show it as it is. */
void svg_escape(FILE *out, const char *text, size_t letters);

void svg_write(FILE *out, const struct svg_plot *plot);
/* Returns 0 or a negative errno. */
int svg_save(const char *path, const struct svg_plot *plot);

#endif /* INA_DRAW_SVG_H */
