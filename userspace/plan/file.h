/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Opening the planners' files, of text or JSON. */
#ifndef INA_PLAN_FILE_H
#define INA_PLAN_FILE_H

#include "base.h"

#define PLAN_FILE_MAX (128 << 20)

/* As ina_lines_open(), with the planners' limit; the error names @path. */
int plan_open(struct ina_lines *lines, const char *path,
	      char error[PLAN_ERROR_BYTES]);

/* Whether @text begins as a JSON object, if need be after comments. */
bool plan_is_json(const char *text);
/*
 * Parses @text, which came from @path. Whole numbers become integers, however
 * they are written. NULL explains, with the line.
 */
json_t *plan_parse_json(const char *path, const char *text,
			char error[PLAN_ERROR_BYTES]);
/* The same from a file, however an editor has saved it. */
json_t *plan_read_json(const char *path, char error[PLAN_ERROR_BYTES]);
/* Whether @document is an object whose "version" is from 1 to @latest. */
int plan_check_version(const char *path, const json_t *document, int latest,
		       char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_FILE_H */
