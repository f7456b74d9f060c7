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
		/* sacct, which parts cells by bars, never quotes. */
		if (row->count == TABLE_CELLS_MAX ||
		    (*cell == '"' && separator != '|' && !unquote(&line)))
			return false;
		strsep(&line, separators);
		row->cells[row->count] = ina_trim(cell);
	}
	return true;
}

bool table_find_header(struct table *table,
		       bool (*is_header)(const struct table *table, void *data),
		       void *data)
{
	while (table->lines->line < TITLE_LINES_MAX &&
	       (table->header = ina_lines_next_whole(table->lines))) {
		for (const char *c = table->separators; *c; c++) {
			free(table->copy);
			table->copy = plan_strdup(table->header);
			table->separator = *c;
			if (split(table->copy, *c, &table->titles) &&
			    is_header(table, data))
				return true;
		}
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

	while ((line = ina_lines_next_whole(table->lines))) {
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

bool table_may_group_thousands(const struct table *table, const char *cell)
{
	return table->separator == ';' &&
	       !fnmatch("[1-9]?([0-9])?([0-9]).[0-9][0-9][0-9]", cell,
			FNM_EXTMATCH);
}
