/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reading a text file line by line, however an editor has saved it. No call
 * takes a lock.
 */
#ifndef INA_UTIL_LINES_H
#define INA_UTIL_LINES_H

#include <core/types.h>

struct ina_lines {
	char *text, *rest;
	u32 line; /* the number of the last one returned */
};

/**
 * ina_lines_open() - read a whole file into memory
 * @lines: pass it to ina_lines_close(), even after a failure
 * @path: the file
 * @most: the most bytes that it may have
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL if the content is at fault, or -EIO.
 */
int ina_lines_open(struct ina_lines *lines, const char *path, size_t most,
		   char error[INA_ERROR_BYTES]);

/**
 * ina_lines_next() - take the next line, without blanks at its ends
 * @lines: an open file
 *
 * Return: the line, valid until ina_lines_close(), or NULL after the last.
 */
char *ina_lines_next(struct ina_lines *lines);

/**
 * ina_lines_next_whole() - ina_lines_next() that keeps the blanks
 * @lines: an open file
 */
char *ina_lines_next_whole(struct ina_lines *lines);

/**
 * ina_lines_close() - free a file's text
 * @lines: from ina_lines_open()
 */
void ina_lines_close(struct ina_lines *lines);

/**
 * ina_trim() - cut the blanks off both ends
 * @text: is changed
 *
 * Return: a pointer into @text.
 */
char *ina_trim(char *text);

/**
 * ina_split_setting() - split a line of the form "name = value # comment"
 * @line: is changed
 * @name: gets the name; all of a "[section]"; or NULL for an empty line
 * @value: gets the value, or NULL for a section or an empty line
 * @error: gets the reason for -EINVAL
 */
int ina_split_setting(char *line, char **name, char **value,
		      char error[INA_ERROR_BYTES]);

#endif /* INA_UTIL_LINES_H */
