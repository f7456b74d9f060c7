/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeping the labels of a drawing apart. Sizes are in pixels, and text is UTF-8. */
#ifndef INA_TOOLS_DRAW_LABELS_H
#define INA_TOOLS_DRAW_LABELS_H

#include <stdbool.h>
#include <stddef.h>

/* What @letters of @text take in a sans-serif font of @size; errs on the wide side. */
double label_width(const char *text, size_t letters, double size);
/* How many letters svg_escape() may write, so that all of it fits @width. */
size_t label_letters(const char *text, double width, double size);

struct label_box {
	double x, y; /* its middle */
	double width, height;
};

/* The parts of a drawing that are taken. It starts as zeros; free @boxes. */
struct label_space {
	struct label_box *boxes;
	size_t count;
};

void label_reserve(struct label_space *space, struct label_box box);
/* Reserves @box if all of it is free, and returns whether it was. */
bool label_claim(struct label_space *space, struct label_box box);

#endif /* INA_TOOLS_DRAW_LABELS_H */
