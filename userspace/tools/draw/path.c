// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A host as SVG: its tree above, and below it each ring as arrows between the devices. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include <plan/path/report.h>
#include <util/display.h>

#include "labels.h"
#include "path.h"
#include "svg.h"

/* In pixels. */
#define MARGIN 24
#define HEADING 96
#define COLUMN 62
#define ROW 58
#define BOX 24
#define BAND 116
#define WIDTH_MIN 820

static const char *const hop_colours[] = { "#0072b2", "#009e73", "#d55e00" };

struct picture {
	FILE *out;
	const struct path_host *host;
	double *x; /* by part */
	u32 rows;
	struct label_space space;
};

/* Each part gets as many columns as it has leaves. Returns all of them. */
static u32 lay_out(struct picture *picture)
{
	const struct path_host *host = picture->host;
	u32 *width = must_alloc(host->part_count, sizeof(*width));
	u32 *next = must_alloc(host->part_count, sizeof(*next)), columns = 0;

	for (u32 i = host->part_count; i--;) {
		width[i] = width[i] ?: 1;
		if (host->parts[i].depth)
			width[host->parts[i].parent] += width[i];
		picture->rows =
			ina_max(picture->rows, host->parts[i].depth + 1);
	}
	for (u32 i = 0; i < host->part_count; i++) {
		u32 *left = host->parts[i].depth ?
				    &next[host->parts[i].parent] :
				    &columns;

		next[i] = *left;
		*left += width[i];
		picture->x[i] = MARGIN + COLUMN * (next[i] + width[i] / 2.0);
	}
	free(next);
	free(width);
	return columns;
}

static double y_of(const struct picture *picture, u16 index)
{
	const struct path_part *part = &picture->host->parts[index];
	bool device = part->kind == PATH_GPU || part->kind == PATH_NIC;

	return HEADING +
	       ROW * (double)(device ? picture->rows - 1 : part->depth);
}

static void draw_tree(const struct picture *picture)
{
	const struct path_host *host = picture->host;
	char name[PATH_NAME_BYTES];
	FILE *out = picture->out;

	for (u32 i = 0; i < host->part_count; i++) {
		const struct path_part *part = &host->parts[i];
		u16 other = part->depth ? part->parent : host->of[PATH_NUMA][0];
		double x = picture->x[i], y = y_of(picture, i),
		       top = y_of(picture, other);

		fprintf(out,
			"<path d='M%g %gV%gH%gV%g' fill='none' stroke='#999'/>\n",
			x, y, top + (part->depth ? BOX : -BOX * 0.8),
			picture->x[other], top);
		if (part->depth && isfinite(part->gbps))
			fprintf(out,
				"<text x='%g' y='%g' font-size='9' fill='#666' text-anchor='start'>%s</text>\n",
				x + 3, y - BOX / 2.0 - 4,
				ina_number_text(part->gbps, 3));
	}
	for (u32 i = 0; i < host->part_count; i++) {
		enum path_part_kind kind = host->parts[i].kind;
		double x = picture->x[i], y = y_of(picture, i);

		fprintf(out,
			"<rect x='%g' y='%g' width='%d' height='%d' rx='%d' fill='%s' stroke='#555'><title>%s</title></rect><text x='%g' y='%g'>%s</text>\n",
			x - COLUMN / 2.0 + 6, y - BOX / 2.0, COLUMN - 12, BOX,
			kind == PATH_BRIDGE ? 11 : 2,
			kind == PATH_GPU ? "#e3f0f8" : "white",
			host->parts[i].bus, x, y + 4,
			kind == PATH_BRIDGE ? "PCIe" :
					      path_part_name(host, i, name));
	}
}

/* Hops to the right arch upward, and those to the left hang down. */
static void draw_hop(struct picture *picture, const struct path_hop *hop,
		     double y)
{
	double from = picture->x[hop->from], to = picture->x[hop->to];
	double rise = copysign(fmin(14 + fabs(to - from) / 16, BAND / 2.0 - 8),
			       from - to);
	struct label_box box = { (from + to) / 2,
				 y + 0.75 * rise + copysign(7, rise), 0, 11 };
	char name[PATH_NAME_BYTES];

	fprintf(picture->out,
		"<circle cx='%g' cy='%g' r='3' fill='#555'/><path d='M%g %gC%g %g %g %g %g %g' fill='none' stroke='%s' stroke-width='1.8'/>"
		"<path d='M%g %gl-4 %gh8z' fill='%s'/>\n",
		from, y, from, y, from, y + rise, to, y + rise, to, y,
		hop_colours[hop->kind], to, y, copysign(8, rise),
		hop_colours[hop->kind]);
	if (hop->kind != PATH_BOUNCE)
		return;
	path_part_name(picture->host, hop->via, name);
	box.width = label_width(name, SIZE_MAX, 9) + 2;
	for (u32 i = 0; i < 2; i++) {
		if (!label_claim(&picture->space, box)) {
			box.x += box.width;
			continue;
		}
		fprintf(picture->out,
			"<text x='%g' y='%g' font-size='9' fill='%s'>%s</text>\n",
			box.x, box.y + 3, hop_colours[hop->kind], name);
		return;
	}
}

void path_draw(FILE *out, const struct path_job *job,
	       const struct path_member *member, const char *title)
{
	struct picture picture = { out, member->host,
				   .x = must_alloc(member->host->part_count,
						   sizeof(double)) };
	u32 width = ina_max(2 * MARGIN + COLUMN * lay_out(&picture), WIDTH_MIN);
	u32 bands = HEADING + ROW * (picture.rows - 1) + BOX,
	    height = bands + BAND * job->ring_count;

	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%u' height='%u' viewBox='0 0 %u %u' font-family='sans-serif' font-size='11' fill='#222'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n<text x='%d' y='26' font-size='16' font-weight='bold'>",
		width, height, width, height, MARGIN);
	svg_escape(out, title, label_letters(title, width - 2 * MARGIN, 19));
	fprintf(out,
		"</text>\n<text x='%d' y='45' fill='#555'>Links in Gbit/s. Each ring carries %s Gbit/s (%s). %s</text>\n",
		MARGIN, ina_number_text(job->ring_gbps, 4), path_method(member),
		path_caveat(member->host) ?: "");
	for (u32 kind = 0; kind <= PATH_BOUNCE; kind++)
		fprintf(out,
			"<path d='M%u 58h16' stroke='%s' stroke-width='3'/><text x='%u' y='62'>%s</text>\n",
			MARGIN + 72 * kind, hop_colours[kind],
			MARGIN + 72 * kind + 21, path_hop_names[kind]);
	fputs("<g text-anchor='middle'>\n", out);
	draw_tree(&picture);
	for (u32 r = 0; r < job->ring_count; r++) {
		fprintf(out,
			"<text x='4' y='%u' text-anchor='start' fill='#555'>ring %u</text>\n",
			bands + BAND * r + 14, r + 1);
		for (u32 i = 0; i < member->rings[r].count; i++)
			draw_hop(&picture, &member->rings[r].hops[i],
				 bands + BAND * (r + 0.45));
	}
	fputs("</g>\n</svg>\n", out);
	free(picture.space.boxes);
	free(picture.x);
}
