// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "table.h"

#define TITLE_LINES_MAX 50

/* Unquotes the cell at *@line in place, and moves past its closing quote. */
static bool unquote(char **line)
{
	char *to = *line, *from = to + 1;

	for (; *from != '"' || *++from == '"'; from++) {
		if (!*from)
			return false;
		*to++ = *from;
	}
	*to = '\0';
	*line = from;
	return true;
}

static bool split(char *line, char separator, struct table_row *row)
{
	const char separators[] = { separator, '\0' };

	for (row->count = 0; line; row->count++) {
		char *cell = line + strspn(line, " ");

		line = cell;
		/* Sacct, which separates cells by bars, never quotes. */
		if (row->count == TABLE_CELLS_MAX ||
		    (*cell == '"' && separator != '|' && !unquote(&line)))
			return false;
		strsep(&line, separators);
		row->cells[row->count] = ina_trim(cell);
	}
	return true;
}

/*
 * The length of the row at @text. It goes on past a line's end inside a quoted
 * cell, unless that quote is never closed where a cell ends.
 */
static size_t row_length(const char *text, char separator)
{
	const char stops[] = { separator, '\r', '\n', '\0' };
	const char *c = text;

	for (;; c++) {
		const char *end = c += strspn(c, " ");

		if (*c == '"' && separator != '|') {
			do
				end = strchr(end + 1, '"');
			while (end && *++end == '"');
			if (end && (*end == separator ||
				    strchr(stops, end[strspn(end, " ")])))
				c = end;
		}
		c += strcspn(c, stops);
		if (*c != separator)
			return c - text;
	}
}

/* Returns how many line breaks it has replaced by blanks. */
static u32 join_lines(char *text, size_t length)
{
	u32 breaks = 0;

	for (char *c = text; c < text + length; c++) {
		breaks += *c == '\n' || (*c == '\r' && c[1] != '\n');
		if (*c == '\n' || *c == '\r')
			*c = ' ';
	}
	return breaks;
}

static char *next_row(struct table *table)
{
	struct ina_lines *lines = table->lines;

	table->line = lines->line + 1;
	if (!table->span_count)
		lines->line += join_lines(
			lines->rest, row_length(lines->rest, table->separator));
	return ina_lines_next_whole(lines);
}

bool table_find_header(struct table *table,
		       bool (*is_header)(const struct table *table, void *data),
		       void *data)
{
	struct ina_lines *lines = table->lines;

	while (lines->line < TITLE_LINES_MAX && *lines->rest) {
		table->header = lines->rest;
		for (const char *c = table->separators; *c; c++) {
			size_t length = row_length(lines->rest, *c);

			free(table->copy);
			table->copy = must(strndup(lines->rest, length));
			table->separator = *c;
			join_lines(table->copy, length);
			if (split(table->copy, *c, &table->titles) &&
			    is_header(table, data))
				return next_row(table);
		}
		ina_lines_next_whole(lines);
	}
	return false;
}

static void measure_rule(struct table *table, const char *rule)
{
	size_t at = 0;

	table->span_count = 0;
	while (rule[at] && table->span_count < TABLE_CELLS_MAX) {
		size_t end = at + strspn(rule + at, "-");

		table->spans[table->span_count++] =
			(struct table_span){ at, end };
		at = end + strspn(rule + end, " ");
	}
}

static bool is_empty(const struct table *table, const char *line)
{
	while (*line &&
	       (strchr("\" ", *line) || strchr(table->separators, *line)))
		line++;
	return !*line;
}

char *table_next(struct table *table)
{
	char *line;

	while ((line = next_row(table))) {
		if (table->separator == ' ' && *line == '-' &&
		    !line[strspn(line, "- ")])
			measure_rule(table, line);
		else if (!is_empty(table, line) &&
			 strcmp(line, table->header) != 0)
			break;
	}
	return line;
}

const char *table_cut(const struct table *table, char *line,
		      struct table_row *row)
{
	size_t length = strlen(line);

	_Static_assert(TABLE_CELLS_MAX == 256, "the message has the limit");
	if (!table->span_count)
		return split(line, table->separator, row) ?
			       NULL :
			       "a quote is not closed, or the cells exceed 256";
	for (row->count = 0; row->count < table->span_count; row->count++) {
		struct table_span span = table->spans[row->count];

		line[ina_min(span.end, length)] = '\0';
		row->cells[row->count] =
			ina_trim(line + ina_min(span.start, length));
	}
	return NULL;
}

void table_close(struct table *table)
{
	free(table->copy);
}

bool table_is_titled(const char *cell, const char *title)
{
	for (; *cell; cell++)
		if (isalnum((u8)*cell) && tolower((u8)*cell) != *title++)
			return false;
	return !*title;
}

/* strtod() alone would take "nan" and "0x10". */
bool table_number(const char *cell, double most, double *number)
{
	char *end;

	*number = strtod(cell, &end);
	return *cell && !*end && !cell[strspn(cell, "0123456789.eE+-")] &&
	       *number >= 0 && *number <= most;
}

bool table_may_group_thousands(const struct table *table, const char *cell)
{
	return table->separator == ';' &&
	       !fnmatch("[1-9]?([0-9])?([0-9]).[0-9][0-9][0-9]", cell,
			FNM_EXTMATCH);
}
