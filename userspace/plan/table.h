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
	/* The separators to try. A blank stands for any run of blanks. */
	const char *separators;

	u32 line; /* on which the last row began */
	char separator;
	const char *header; /* the text of the header line */
	struct table_row titles;
	char *copy; /* holds the titles */
	/* Where dashes underline the titles, the places of the columns. */
	struct table_span {
		size_t start, end;
	} spans[TABLE_CELLS_MAX];
	u32 span_count;
};

/**
 * table_find_header() - skip title lines up to the header, and detect the
 *   separator
 * @table: with its lines and separators set; close it also after a failure
 * @is_header: says whether table->titles are the column titles
 * @data: passed to @is_header
 *
 * Return: whether there is a header.
 */
bool table_find_header(struct table *table,
		       bool (*is_header)(const struct table *table, void *data),
		       void *data);

/**
 * table_next() - read a row, skipping empty ones and repeats of the header
 * @table: the table being read
 *
 * Return: its text, or NULL after the last. Line breaks in a quoted cell become
 * blanks.
 */
char *table_next(struct table *table);

/**
 * table_cut() - split a row into cells
 * @table: the table being read
 * @line: from table_next(); it is changed in place
 * @row: gets the cells
 *
 * Return: NULL, or what is wrong with the row.
 */
const char *table_cut(const struct table *table, char *line,
		      struct table_row *row);

/**
 * table_close() - free a table's memory, but not its lines
 * @table: the table being read
 */
void table_close(struct table *table);

/**
 * table_is_titled() - compare a cell with a title, ignoring case and punctuation
 * @cell: as in the file
 * @title: lower-case letters and digits
 *
 * Return: whether they match.
 */
bool table_is_titled(const char *cell, const char *title);

/**
 * table_number() - parse a cell such as 256, 256.0 or 2.56E+02
 * @cell: its text
 * @most: the largest valid value
 * @number: gets the value
 *
 * Return: whether it is a number from 0 to @most.
 */
bool table_number(const char *cell, double most, double *number);

/**
 * table_may_group_thousands() - detect an ambiguous number
 * @table: the table being read
 * @cell: its text
 *
 * Return: true for a cell such as 1.500 in a table with semicolons, where it may
 * mean 1500.
 */
bool table_may_group_thousands(const struct table *table, const char *cell);

/* The error for such a cell. Its arguments are the column's title and the cell. */
#define TABLE_GROUPED \
	"%s is \"%s\", where the point may group thousands; export it without, or with commas between cells"

#endif /* INA_PLAN_TABLE_H */
