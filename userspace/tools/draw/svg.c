// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <string.h>

#include <util/macros.h>

#include "svg.h"

/* In pixels. */
#define WIDTH 820
#define LEFT 76
#define RIGHT 640
#define HEADING 58
#define ABOVE 28
#define HEIGHT 190
#define BELOW 52
#define LEGEND_ROW 17

#define LEGEND_ROWS 12
#define LEGEND_LETTERS 19
#define TITLE_LETTERS 80

/* Okabe and Ito's, which the colour-blind can tell apart. Then with dashes. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73",
				       "#cc79a7", "#e69f00", "#56b4e9",
				       "#000000" };
static const char *const dashes[] = { "none", "7 3", "2 2", "9 3 2 3", "4 6" };
#define COLOURS ARRAY_SIZE(colours)
#define DASHES ARRAY_SIZE(dashes)

struct axis {
	double least, most, step; /* as powers of two if @log */
	double from, to; /* pixels */
	bool log;
};

struct canvas {
	FILE *out;
	struct axis x, y;
};

void svg_escape(FILE *out, const char *text, size_t letters)
{
	for (const char *c = text ?: ""; *c; c++) {
		if ((*c & 0xc0) != 0x80 && !letters--) {
			fputs("&#8230;", out);
			break;
		}
		if (strchr("<>&\"'", *c))
			fprintf(out, "&#%d;", *c);
		else
			fputc((unsigned char)*c < ' ' ? ' ' : *c, out);
	}
}

/* Ends a text element. */
static void put_text(FILE *out, const char *text, size_t letters)
{
	svg_escape(out, text, letters);
	fputs("</text>\n", out);
}

static void include(struct axis *axis, double value)
{
	value = axis->log ? log2(value) : value;
	if (!isfinite(value))
		return;
	axis->least = fmin(axis->least, value);
	axis->most = fmax(axis->most, value);
}

/* Chooses about @ticks steps of 1, 2 or 5 times a power of ten. */
static void choose_step(struct axis *axis, int ticks)
{
	double rough, power;

	if (axis->least > axis->most)
		axis->least = axis->most = 0;
	if (axis->most - axis->least <= fabs(axis->most) * 1e-6)
		axis->most += fabs(axis->most) / 10 ?: 1;
	rough = (axis->most - axis->least) / ticks;
	power = pow(10, floor(log10(rough)));
	if (axis->log)
		axis->step = ceil(rough);
	else if (rough > 5 * power)
		axis->step = 10 * power;
	else
		axis->step = (rough > 2 * power ? 5 : 2) * power;
}

static void fit_axes(struct canvas *canvas, const struct svg_panel *panel)
{
	struct axis *x = &canvas->x, *y = &canvas->y;

	x->least = y->least = INFINITY;
	x->most = y->most = -INFINITY;
	if (!panel->tight_y)
		include(y, 0);
	for (size_t s = 0; s < panel->count; s++) {
		const struct svg_series *series = &panel->series[s];

		for (size_t i = 0; i < series->count; i++) {
			include(x, series->x[i]);
			include(y, series->y[i]);
			if (series->low && series->high) {
				include(y, series->low[i]);
				include(y, series->high[i]);
			}
		}
	}
	choose_step(x, 10);
	choose_step(y, 6);
	y->least = floor(y->least / y->step) * y->step;
	y->most = ceil(y->most / y->step) * y->step;
}

static double scale(const struct axis *axis, double value)
{
	return axis->from + (value - axis->least) / (axis->most - axis->least) *
				    (axis->to - axis->from);
}

static double place(const struct axis *axis, double value)
{
	return scale(axis, axis->log ? log2(value) : value);
}

static void draw_ticks(const struct canvas *canvas, const struct axis *axis)
{
	long last = floor(axis->most / axis->step + 1e-6);

	for (long i = ceil(axis->least / axis->step - 1e-6); i <= last; i++) {
		double value = i * axis->step, at = scale(axis, value);

		if (axis == &canvas->x)
			fprintf(canvas->out,
				"<path d='M%.1f %gv%d' stroke='#e6e6e6'/><text x='%.1f' y='%g' text-anchor='middle'>",
				at, canvas->y.to, HEIGHT, at,
				canvas->y.from + 17);
		else
			fprintf(canvas->out,
				"<path d='M%d %.1fH%d' stroke='#e6e6e6'/><text x='%d' y='%.1f' text-anchor='end'>",
				LEFT, at, RIGHT, LEFT - 7, at + 4);
		fprintf(canvas->out, "%.10g</text>\n",
			axis->log ? exp2(value) : value);
	}
}

static void draw_frame(const struct canvas *canvas,
		       const struct svg_panel *panel)
{
	FILE *out = canvas->out;

	draw_ticks(canvas, &canvas->x);
	draw_ticks(canvas, &canvas->y);
	fprintf(out, "<path d='M%d %gv%dH%d' fill='none' stroke='#555'/>\n",
		LEFT, canvas->y.to, HEIGHT, RIGHT);
	fprintf(out, "<text x='%d' y='%g' font-size='13' font-weight='bold'>",
		LEFT, canvas->y.to - 10);
	put_text(out, panel->title, TITLE_LETTERS);
	fprintf(out, "<text x='%d' y='%g' text-anchor='middle'>",
		(LEFT + RIGHT) / 2, canvas->y.from + 36);
	put_text(out, panel->x_label, TITLE_LETTERS);
	fprintf(out,
		"<text transform='translate(22 %g) rotate(-90)' text-anchor='middle'>",
		canvas->y.to + HEIGHT / 2.0);
	put_text(out, panel->y_label, TITLE_LETTERS);
}

static bool visible(const struct canvas *canvas,
		    const struct svg_series *series, size_t i)
{
	return isfinite(place(&canvas->x, series->x[i])) &&
	       isfinite(series->y[i]);
}

static void put_point(const struct canvas *canvas,
		      const struct svg_series *series, size_t i)
{
	fprintf(canvas->out, "%.1f,%.1f ", place(&canvas->x, series->x[i]),
		place(&canvas->y, series->y[i]));
}

/* Of the points in one column of pixels, the extremes stay, so peaks show. */
static void draw_line(const struct canvas *canvas,
		      const struct svg_series *series)
{
	fputs("<polyline points='", canvas->out);
	for (size_t i = 0; i < series->count;) {
		double edge = floor(place(&canvas->x, series->x[i])) + 1;
		size_t low = i, high = i;

		if (!visible(canvas, series, i++))
			continue;
		for (; i < series->count && visible(canvas, series, i) &&
		       place(&canvas->x, series->x[i]) < edge;
		     i++) {
			low = series->y[i] < series->y[low] ? i : low;
			high = series->y[i] > series->y[high] ? i : high;
		}
		put_point(canvas, series, low < high ? low : high);
		if (low != high)
			put_point(canvas, series, low < high ? high : low);
	}
	fputs("'/>\n", canvas->out);
}

static void draw_marks(const struct canvas *canvas,
		       const struct svg_series *series)
{
	for (size_t i = 0; i < series->count; i++) {
		double x = place(&canvas->x, series->x[i]);

		if (!visible(canvas, series, i))
			continue;
		if (series->low && series->high &&
		    isfinite(series->high[i] - series->low[i]))
			fprintf(canvas->out,
				"<path d='M%.1f %.1fh6h-3V%.1fh-3h6' stroke-width='1' stroke-dasharray='none'/>\n",
				x - 3, place(&canvas->y, series->low[i]),
				place(&canvas->y, series->high[i]));
		if (series->marked || series->count == 1)
			fprintf(canvas->out,
				"<circle cx='%.1f' cy='%.1f' r='1.5' stroke-width='3' stroke-dasharray='none'/>\n",
				x, place(&canvas->y, series->y[i]));
	}
}

static void draw_legend(const struct canvas *canvas, const char *name,
			size_t row)
{
	double y = canvas->y.to + 6 + row * LEGEND_ROW;

	fprintf(canvas->out,
		"<path d='M%d %gh22' stroke-width='2.5'/><text x='%d' y='%g' stroke='none' fill='#222'>",
		RIGHT + 14, y, RIGHT + 42, y + 4);
	put_text(canvas->out, name, LEGEND_LETTERS);
}

static void draw_panel(FILE *out, const struct svg_panel *panel, double top)
{
	struct canvas canvas = {
		.out = out,
		.x = { .from = LEFT, .to = RIGHT, .log = panel->log_x },
		.y = { .from = top + HEIGHT, .to = top },
	};
	size_t rows = 0, style = 0;

	fit_axes(&canvas, panel);
	draw_frame(&canvas, panel);
	for (size_t s = 0; s < panel->count; s++) {
		const struct svg_series *series = &panel->series[s];

		fprintf(out,
			"<g fill='none' stroke='%s' stroke-dasharray='%s' stroke-width='1.5' stroke-linejoin='round'>\n",
			series->guide ? "#777" : colours[style % COLOURS],
			series->guide ? "4 4" :
					dashes[style / COLOURS % DASHES]);
		style += !series->guide;
		draw_line(&canvas, series);
		draw_marks(&canvas, series);
		if (series->name && rows++ < LEGEND_ROWS)
			draw_legend(&canvas, series->name, rows - 1);
		fputs("</g>\n", out);
	}
	if (rows > LEGEND_ROWS)
		fprintf(out, "<text x='%d' y='%g'>and %zu more</text>\n",
			RIGHT + 42, top + 10 + LEGEND_ROWS * LEGEND_ROW,
			rows - LEGEND_ROWS);
}

void svg_write(FILE *out, const struct svg_plot *plot)
{
	size_t top = plot->title ? HEADING : 6, pitch = ABOVE + HEIGHT + BELOW;
	size_t height = top + plot->count * pitch;

	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' viewBox='0 0 %d %zu' font-family='sans-serif' font-size='12' fill='#222'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n",
		WIDTH, height, WIDTH, height);
	if (plot->title) {
		fprintf(out,
			"<text x='%d' y='28' font-size='16' font-weight='bold'>",
			LEFT);
		put_text(out, plot->title, TITLE_LETTERS);
		fprintf(out, "<text x='%d' y='47' fill='#555'>", LEFT);
		put_text(out, plot->subtitle, TITLE_LETTERS * 3 / 2);
	}
	for (size_t i = 0; i < plot->count; i++)
		draw_panel(out, &plot->panels[i], top + i * pitch + ABOVE);
	fputs("</svg>\n", out);
}

int svg_save(const char *path, const struct svg_plot *plot)
{
	FILE *out = fopen(path, "we");
	bool failed;

	if (!out)
		return -errno;
	svg_write(out, plot);
	failed = ferror(out);
	if (fclose(out))
		return -errno;
	return failed ? -EIO : 0;
}
