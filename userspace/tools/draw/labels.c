// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdint.h>
#include <string.h>

#include <util/must.h>

#include "labels.h"

/* Of the font's size, as in DejaVu Sans, which is among the widest. */
static double letter_width(unsigned char c)
{
	if (c >= 0x80 || strchr("MWmw%@", c))
		return 1;
	if (strchr(" !'(),-./:;I[]fijlrt|", c))
		return 0.42;
	return c >= 'a' || (c >= '0' && c <= '9') ? 0.64 : 0.84;
}

double label_width(const char *text, size_t letters, double size)
{
	double width = 0;

	for (const char *c = text ?: ""; *c; c++) {
		if ((*c & 0xc0) == 0x80)
			continue;
		/* An ellipsis stands for the rest. */
		if (!letters--)
			return (width + 1) * size;
		width += letter_width(*c);
	}
	return width * size;
}

size_t label_letters(const char *text, double width, double size)
{
	size_t letters = 0;

	if (label_width(text, SIZE_MAX, size) <= width)
		return SIZE_MAX;
	while (label_width(text, letters + 1, size) <= width)
		letters++;
	return letters;
}

void label_reserve(struct label_space *space, struct label_box box)
{
	/* It doubles whenever it is full. */
	if (!(space->count & (space->count + 1)))
		space->boxes = must(reallocarray(
			space->boxes, 2 * (space->count + 1), sizeof(box)));
	space->boxes[space->count++] = box;
}

bool label_claim(struct label_space *space, struct label_box box)
{
	for (size_t i = 0; i < space->count; i++) {
		const struct label_box *other = &space->boxes[i];

		if (2 * fabs(other->x - box.x) < other->width + box.width &&
		    2 * fabs(other->y - box.y) < other->height + box.height)
			return false;
	}
	label_reserve(space, box);
	return true;
}
