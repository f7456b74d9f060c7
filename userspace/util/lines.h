/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a text file line by line, however an editor has saved it. */
#ifndef INA_UTIL_LINES_H
#define INA_UTIL_LINES_H

#include <core/types.h>

struct ina_lines {
	char *text, *rest;
	u32 line; /* the number of the last one returned */
};

/*
 * Reads a file of at most @most bytes. On failure, explains with -EINVAL if the
 * content is at fault and with -EIO if not. Close @lines either way.
 */
int ina_lines_open(struct ina_lines *lines, const char *path, size_t most,
		   char error[INA_ERROR_BYTES]);
/* Without blanks at its ends; NULL after the last. Valid until the close. */
char *ina_lines_next(struct ina_lines *lines);
/* The same with its blanks. */
char *ina_lines_next_whole(struct ina_lines *lines);
void ina_lines_close(struct ina_lines *lines);

char *ina_trim(char *text);

/*
 * Splits "name = value # comment". Of a "[section]", @name is all and @value
 * is NULL; if the line says nothing, both are. Explains with -EINVAL.
 */
int ina_split_setting(char *line, char **name, char **value,
		      char error[INA_ERROR_BYTES]);

#endif /* INA_UTIL_LINES_H */
