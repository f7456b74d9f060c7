// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include <util/macros.h>

#include "cluster.h"
#include "labels.h"
#include "svg.h"

/* In pixels. */
#define MARGIN 24
#define HEADING 84
#define ROW 110
#define BOX 26
#define HOST_WIDTH 38
#define SWITCH_WIDTH 72
#define FONT 11
#define UNDER 140
#define WIDTH_MIN 820

/* more hosts than this are drawn as a box for each rack */
#define HOSTS_APART 64
#define PALE_LINKS_MAX 4096
#define INK "#222"

struct spot {
	double x, order;
	u32 node, row;
	u32 hosts; /* how many its box stands for; 0: it is in another's box */
};

struct picture {
	FILE *out;
	const struct cluster *cluster;
	const struct cluster_drawing *drawing;
	struct spot *spots; /* by node */
	u32 rows;
	double width;
	struct label_space space;
};

static const struct cluster_mark *mark_of(const struct cluster_mark *marks,
					  u32 index)
{
	return marks && marks[index].colour ? &marks[index] : NULL;
}

static void choose_boxes(struct picture *picture)
{
	const struct cluster *cluster = picture->cluster;
	u32 *box = must_alloc(cluster->node_count + 1, sizeof(*box));

	for (u32 i = 0; i < cluster->node_count; i++) {
		const struct cluster_node *node = &cluster->nodes[i];
		u32 *first = &box[ina_min(node->rack, cluster->node_count)];

		picture->spots[i] =
			(struct spot){ .node = i, .row = node->level };
		picture->rows = ina_max(picture->rows, node->level + 1);
		if (node->is_switch || node->aggregate_gbps ||
		    cluster->hosts <= HOSTS_APART ||
		    mark_of(picture->drawing->nodes, i)) {
			picture->spots[i].hosts = 1;
			continue;
		}
		*first = *first ?: i + 1;
		picture->spots[*first - 1].hosts++;
	}
	free(box);
}

/* Hosts go by rack, and a switch over the middle of what hangs from it. */
static double order_of(const struct picture *picture, u32 index)
{
	const struct cluster_node *node = &picture->cluster->nodes[index];
	double sum = 0, count = 0;

	if (!node->is_switch)
		return node->rack;
	for (u32 i = 0; i < node->link_count; i++) {
		const struct spot *other = &picture->spots[cluster_other_end(
			&picture->cluster->links[node->links[i]], index)];

		if (other->hosts && other->row < node->level) {
			sum += other->x;
			count++;
		}
	}
	return count ? round(sum / count) : picture->width;
}

static int by_place(const void *left, const void *right)
{
	const struct spot *a = left, *b = right;

	if (a->row != b->row)
		return a->row < b->row ? -1 : 1;
	if (a->order != b->order)
		return a->order < b->order ? -1 : 1;
	return a->node < b->node ? -1 : 1;
}

static void place_row(struct picture *picture, struct spot *row, u32 count)
{
	double room = picture->width - 2 * MARGIN, pitch = room / count;
	bool fits = row->row > 0;

	for (u32 i = 0; i < count; i++)
		row[i].order = order_of(picture, row[i].node);
	qsort(row, count, sizeof(*row), by_place);
	for (u32 i = 0; i < count; i++)
		fits &= row[i].order < picture->width &&
			(!i ||
			 row[i].order - row[i - 1].order >= SWITCH_WIDTH + 8);
	for (u32 i = 0; i < count; i++)
		picture->spots[row[i].node].x =
			fits ? row[i].order : MARGIN + (i + 0.5) * pitch;
}

static void place_all(struct picture *picture)
{
	u32 nodes = picture->cluster->node_count, count = 0, run = 0;
	struct spot *drawn = must_alloc(nodes, sizeof(*drawn));

	for (u32 i = 0; i < nodes; i++)
		if (picture->spots[i].hosts)
			drawn[count++] = picture->spots[i];
	qsort(drawn, count, sizeof(*drawn), by_place);
	picture->width = WIDTH_MIN;
	for (u32 i = 0; i < count; i++) {
		run = i && drawn[i].row == drawn[i - 1].row ? run + 1 : 1;
		picture->width = fmax(
			picture->width,
			2 * MARGIN + run * (4 + (drawn[i].row ? SWITCH_WIDTH :
								HOST_WIDTH)));
	}
	for (u32 i = 0; i < count; i += run) {
		for (run = 1;
		     i + run < count && drawn[i + run].row == drawn[i].row;)
			run++;
		place_row(picture, drawn + i, run);
	}
	free(drawn);
}

static double y_of(const struct picture *picture, const struct spot *spot)
{
	return HEADING + BOX + (picture->rows - 1.0 - spot->row) * ROW;
}

/*
 * Draws a label with a white outline, legible over lines. False if its place is
 * taken.
 */
static bool put_label(struct picture *picture, double x, double y,
		      const struct cluster_mark *mark)
{
	double width = label_width(mark->label, SIZE_MAX, FONT) + 4;

	if (2 * fmin(x, picture->width - x) < width ||
	    !label_claim(&picture->space,
			 (struct label_box){ x, y, width, FONT + 3 }))
		return false;
	for (int edge = 1; edge >= 0; edge--) {
		fprintf(picture->out, "<text x='%.1f' y='%.1f' fill='%s'%s>", x,
			y + 4, mark->colour,
			edge ? " stroke='white' stroke-width='3' aria-hidden='true'" :
			       "");
		svg_escape(picture->out, mark->label, SIZE_MAX);
		fputs("</text>\n", picture->out);
	}
	return true;
}

/*
 * Labels a link at the free place nearest its middle. With none, only a tooltip
 * shows it.
 */
static void label_link(struct picture *picture, const struct spot *a,
		       const struct spot *b, double bow,
		       const struct cluster_mark *mark)
{
	static const double parts[] = { 0.5, 0.36, 0.64, 0.22, 0.78 };
	double ay = y_of(picture, a), by = y_of(picture, b);

	for (u32 i = 0; mark->label && i < ARRAY_SIZE(parts); i++) {
		double t = parts[i];

		if (put_label(picture, a->x + t * (b->x - a->x),
			      ay + t * (by - ay) - 2 * t * (1 - t) * bow, mark))
			return;
	}
}

enum layer {
	PALE,
	MARKED,
	LABELS
};

static void draw_links(struct picture *picture, enum layer layer)
{
	const struct cluster *cluster = picture->cluster;

	for (u32 i = 0; i < cluster->link_count; i++) {
		const struct cluster_mark *mark =
			mark_of(picture->drawing->links, i);
		const struct spot *a =
			&picture->spots[cluster->links[i].ends[0]];
		const struct spot *b =
			&picture->spots[cluster->links[i].ends[1]];
		double ay = y_of(picture, a), by = y_of(picture, b);
		double x = (a->x + b->x) / 2,
		       bow = a->row == b->row ? 2 * BOX : 0;

		if (!a->hosts || !b->hosts || !mark != (layer == PALE))
			continue;
		if (!mark && a->row && b->row &&
		    cluster->link_count - cluster->hosts > PALE_LINKS_MAX &&
		    cluster->link_count > cluster->hosts)
			continue;
		if (layer == LABELS) {
			label_link(picture, a, b, bow, mark);
			continue;
		}
		fprintf(picture->out,
			"<path d='M%.1f %gQ%.1f %g %.1f %g' fill='none' stroke='%s' stroke-width='%d'>",
			a->x, ay, x, (ay + by) / 2 - bow, b->x, by,
			mark ? mark->colour : "#c4c4c4", mark ? 2 : 1);
		if (mark && mark->label) {
			fputs("<title>", picture->out);
			svg_escape(picture->out, mark->label, SIZE_MAX);
			fputs("</title>", picture->out);
		}
		fputs("</path>\n", picture->out);
	}
}

/* In a host's box if it fits there, and else above the box. */
static void label_node(struct picture *picture, const struct spot *spot)
{
	const struct cluster_mark *mark =
		mark_of(picture->drawing->nodes, spot->node);
	double y = y_of(picture, spot);

	if (!mark || !mark->label)
		return;
	if (!picture->cluster->nodes[spot->node].is_switch &&
	    label_width(mark->label, SIZE_MAX, FONT) <= HOST_WIDTH - 4) {
		fprintf(picture->out, "<text x='%.1f' y='%g'>", spot->x, y + 4);
		svg_escape(picture->out, mark->label, SIZE_MAX);
		fputs("</text>\n", picture->out);
	} else if (!put_label(picture, spot->x, y - BOX / 2.0 - 9, mark)) {
		put_label(picture, spot->x, y - BOX / 2.0 - 24, mark);
	}
}

static void draw_node(struct picture *picture, const struct spot *spot)
{
	const struct cluster_node *node = &picture->cluster->nodes[spot->node];
	const struct cluster_mark *mark =
		mark_of(picture->drawing->nodes, spot->node);
	double y = y_of(picture, spot),
	       width = node->is_switch ? SWITCH_WIDTH : HOST_WIDTH;
	FILE *out = picture->out;

	label_reserve(&picture->space,
		      (struct label_box){ spot->x, y, width, BOX + 2 });
	fprintf(out,
		"<rect x='%.1f' y='%g' width='%g' height='%d' rx='%d' fill='white' stroke='%s' stroke-width='%g'%s><title>",
		spot->x - width / 2, y - BOX / 2.0, width, BOX,
		node->is_switch ? 12 : 2,
		mark		     ? mark->colour :
		node->aggregate_gbps ? CLUSTER_MERGING :
				       "#888",
		mark ? 2.5 : 1.2,
		node->assumed || node->drained ? " stroke-dasharray='3 2'" :
						 "");
	svg_escape(out, node->name, SIZE_MAX);
	if (mark && mark->label) {
		fputs(": ", out);
		svg_escape(out, mark->label, SIZE_MAX);
	}
	fputs("</title></rect>\n", out);
	if (node->is_switch) {
		fprintf(out, "<text x='%.1f' y='%g'>", spot->x, y + 4);
		svg_escape(out, node->name,
			   label_letters(node->name, width - 6, FONT));
	} else {
		fprintf(out,
			"<text transform='translate(%.1f %g) rotate(-90)' text-anchor='end'>",
			spot->x + 4, y + BOX / 2.0 + 5);
		if (spot->hosts > 1)
			fprintf(out, "%u hosts", spot->hosts);
		else
			svg_escape(out, node->name,
				   label_letters(node->name, UNDER - BOX,
						 FONT));
	}
	fputs("</text>\n", out);
}

static void draw_heading(const struct picture *picture)
{
	const struct cluster_drawing *drawing = picture->drawing;
	FILE *out = picture->out;
	double x = MARGIN, room = picture->width - 2 * MARGIN;

	fprintf(out, "<text x='%d' y='28' font-size='16' font-weight='bold'>",
		MARGIN);
	svg_escape(out, drawing->title,
		   label_letters(drawing->title, room, 19));
	fprintf(out, "</text>\n<text x='%d' y='47' font-size='12' fill='#555'>",
		MARGIN);
	svg_escape(out, drawing->subtitle,
		   label_letters(drawing->subtitle, room, 12));
	fputs("</text>\n", out);
	for (u32 i = 0; i < drawing->legend_count; i++) {
		const struct cluster_mark *mark = &drawing->legend[i];

		fprintf(out,
			"<path d='M%g 63h16' stroke='%s' stroke-width='3'/><text x='%g' y='67'>",
			x, mark->colour, x + 21);
		svg_escape(out, mark->label, 60);
		fputs("</text>\n", out);
		x += 32 + label_width(mark->label, 60, FONT);
	}
}

void cluster_draw(FILE *out, const struct cluster *cluster,
		  const struct cluster_drawing *drawing)
{
	struct picture picture = { out, cluster, .drawing = drawing };
	double height;

	picture.spots = must_alloc(cluster->node_count, sizeof(*picture.spots));
	choose_boxes(&picture);
	place_all(&picture);
	height = y_of(&picture, &(struct spot){}) + UNDER;
	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' viewBox='0 0 %.0f %.0f' font-family='sans-serif' font-size='11' fill='" INK
		"'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n",
		picture.width, height, picture.width, height);
	draw_heading(&picture);
	fputs("<g text-anchor='middle'>\n", out);
	label_reserve(&picture.space,
		      (struct label_box){ 0, 0, 2 * picture.width,
					  2 * (HEADING - 12) });
	draw_links(&picture, PALE);
	draw_links(&picture, MARKED);
	for (u32 i = 0; i < cluster->node_count; i++)
		if (picture.spots[i].hosts)
			draw_node(&picture, &picture.spots[i]);
	for (u32 i = 0; i < cluster->node_count; i++)
		if (picture.spots[i].hosts)
			label_node(&picture, &picture.spots[i]);
	draw_links(&picture, LABELS);
	fputs("</g>\n</svg>\n", out);
	free(picture.space.boxes);
	free(picture.spots);
}
