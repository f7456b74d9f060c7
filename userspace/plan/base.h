/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What all planners need: memory, errors, and reading JSON files. */
#ifndef INA_PLAN_BASE_H
#define INA_PLAN_BASE_H

#include <core/types.h>
#include <jansson.h>
#include <stdarg.h>

#include <lib/lines.h>

#define PLAN_ERROR_BYTES 1024
#define PLAN_FILE_MAX (128 << 20)

/* The planners' inputs are bounded, so these end the program if memory does. */
void *plan_alloc(size_t count, size_t size); /* zeroed */
char *plan_strdup(const char *text);
char *plan_format(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
char *plan_vformat(const char *format, va_list args)
	__attribute__((format(printf, 1, 0)));
/* Makes room for a zeroed element after @count, in an array that only it grew. */
void *plan_grow(void *array, size_t count, size_t size);
/* Appends a zeroed element to @array, and is its address. */
#define plan_append(array, count)                                 \
	((array) = plan_grow(array, count, sizeof(*(array))), \
	 &(array)[(count)++])

/* For qsort(), of doubles. */
int plan_ascending(const void *left, const void *right);

/* A clock that only goes forward. */
double plan_seconds(void);

/* Writes the reason to @error and returns @err. */
int plan_explain(char error[PLAN_ERROR_BYTES], int err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* As ina_lines_open(), with the planners' limit; the error names @path. */
int plan_open(struct ina_lines *lines, const char *path,
	      char error[PLAN_ERROR_BYTES]);

/* Parses @text, which came from @path. NULL explains, with the line. */
json_t *plan_parse_json(const char *path, const char *text,
			char error[PLAN_ERROR_BYTES]);
/* The same from a file, however an editor has saved it. */
json_t *plan_read_json(const char *path, char error[PLAN_ERROR_BYTES]);
/* Whether @document is an object whose "version" is from 1 to @latest. */
int plan_check_version(const char *path, const json_t *document, int latest,
		       char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_BASE_H */
