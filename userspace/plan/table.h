/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rows of cells, as programs and spreadsheets export them. */
#ifndef INA_PLAN_TABLE_H
#define INA_PLAN_TABLE_H

#include "base.h"

#define TABLE_CELLS_MAX 256

struct table_row {
	char *cells[TABLE_CELLS_MAX];
	u32 count;
};

struct table {
	struct ina_lines *lines;
	/* Those to try. A blank stands for any run of them. */
	const char *separators;

	u32 line; /* on which the last row began */
	char separator;
	const char *header; /* its line */
	struct table_row titles;
	char *copy; /* holds the titles */
	/* Where dashes underline the titles, the places of the columns. */
	struct table_span {
		size_t start, end;
	} spans[TABLE_CELLS_MAX];
	u32 span_count;
};

/* Passes any title lines, up to one that @is_header. Close @table either way. */
bool table_find_header(struct table *table,
		       bool (*is_header)(const struct table *table, void *data),
		       void *data);
/*
 * Passes empty rows and repeats of the header. NULL after the last. Line breaks
 * in a quoted cell become blanks.
 */
char *table_next(struct table *table);
/* Cuts up such a @line. Returns NULL, or what is wrong with it. */
const char *table_cut(const struct table *table, char *line,
		      struct table_row *row);
void table_close(struct table *table);

/* Whether @cell is @title, when case and punctuation are taken out of it. */
bool table_is_titled(const char *cell, const char *title);
/* Reads 256, 256.0 or 2.56E+02, from 0 to @most. */
bool table_number(const char *cell, double most, double *number);
/* Where semicolons part the cells, 1.500 may well stand for 1500. */
bool table_may_group_thousands(const struct table *table, const char *cell);
#define TABLE_GROUPED \
	"%s is \"%s\", where the point may group thousands; export it without, or with commas between cells"

#endif /* INA_PLAN_TABLE_H */
