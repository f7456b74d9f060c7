/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Opening the planners' files, of text or JSON. */
#ifndef INA_PLAN_FILE_H
#define INA_PLAN_FILE_H

#include "base.h"

#define PLAN_FILE_MAX (128 << 20)

/**
 * plan_open() - read a text file of at most PLAN_FILE_MAX bytes
 * @lines: gets the text; call ina_lines_close() also after a failure
 * @path: the file
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL for bad content, or -EIO.
 */
int plan_open(struct ina_lines *lines, const char *path,
	      char error[PLAN_ERROR_BYTES]);

/**
 * plan_is_json() - tell JSON from the other formats
 * @text: a file's content
 *
 * Return: whether it begins as a JSON object, perhaps after comments.
 */
bool plan_is_json(const char *text);

/**
 * plan_parse_json() - parse JSON, turning whole numbers such as 256.0 into
 *   integers
 * @path: names @text in the error
 * @text: the JSON
 * @error: gets the reason for a failure
 *
 * Return: a new document, or NULL.
 */
json_t *plan_parse_json(const char *path, const char *text,
			char error[PLAN_ERROR_BYTES]);

/**
 * plan_read_json() - plan_open() and plan_parse_json() in one
 * @path: the file
 * @error: gets the reason for a failure
 *
 * Return: a new document, or NULL.
 */
json_t *plan_read_json(const char *path, char error[PLAN_ERROR_BYTES]);

/**
 * plan_check_version() - check the "version" key of a stored file
 * @path: names the file in the error
 * @document: its content
 * @latest: the highest version that is known
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int plan_check_version(const char *path, const json_t *document, int latest,
		       char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_FILE_H */
