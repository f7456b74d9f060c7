// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "table.h"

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

bool table_split(char *line, char separator, struct table_row *row)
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

bool table_is_rule(const char *line)
{
	return *line == '-' && !line[strspn(line, "- ")];
}

void table_cut(char *line, const char *rule, struct table_row *row)
{
	size_t length = strlen(line), at = 0;

	for (row->count = 0; rule[at] && row->count < TABLE_CELLS_MAX;) {
		size_t end = at + strspn(rule + at, "-");

		line[ina_min(end, length)] = '\0';
		row->cells[row->count++] = ina_trim(line + ina_min(at, length));
		at = end + strspn(rule + end, " ");
	}
}
