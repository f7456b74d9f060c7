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

/*
 * Cuts @line at @separator, where a blank stands for any run of them. False if
 * a quote is not closed or the cells are too many.
 */
bool table_split(char *line, char separator, struct table_row *row);
/* Whether @line is dashes that underline the titles of columns. */
bool table_is_rule(const char *line);
/* Cuts @line where @rule has blanks. */
void table_cut(char *line, const char *rule, struct table_row *row);

#endif /* INA_PLAN_TABLE_H */
