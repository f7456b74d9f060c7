/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Drawings, as SVG. svg.c draws line plots, and cluster.c a network with marks
 * on it; labels.c keeps labels apart. summary.c, route.c, path.c and replay.c
 * each draw one planner's result, and page.c puts several on a page. All text
 * is UTF-8, and nothing takes a lock.
 *
 * May use: plan.
 */
#ifndef INA_TOOLS_DRAW_SVG_H
#define INA_TOOLS_DRAW_SVG_H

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

/* Series are coloured in order, so panels with the same series match. */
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

/**
 * svg_escape() - write text so that XML and HTML show it as it is
 * @out: where to write
 * @text: may be NULL
 * @letters: the most characters to write; an ellipsis stands for the rest
 */
void svg_escape(FILE *out, const char *text, size_t letters);

/**
 * svg_write() - draw a plot, with its panels one above the other
 * @out: where to write
 * @plot: what to draw
 */
void svg_write(FILE *out, const struct svg_plot *plot);

/**
 * svg_save() - svg_write() to a file
 * @path: the file
 * @plot: what to draw
 *
 * Return: 0 or a negative errno.
 */
int svg_save(const char *path, const struct svg_plot *plot);

#endif /* INA_TOOLS_DRAW_SVG_H */
