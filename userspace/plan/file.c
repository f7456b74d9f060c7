// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include "file.h"

int plan_open(struct ina_lines *lines, const char *path,
	      char error[PLAN_ERROR_BYTES])
{
	int err = ina_lines_open(lines, path, PLAN_FILE_MAX, error);

	return err == -EINVAL ?
		       plan_explain(error, err, "%s: %s", path, error) :
		       err;
}

json_t *plan_parse_json(const char *path, const char *text,
			char error[PLAN_ERROR_BYTES])
{
	json_error_t fault;
	json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);

	if (!document)
		plan_explain(error, 0, "%s:%d: not valid JSON: %s", path,
			     fault.line, fault.text);
	return document;
}

json_t *plan_read_json(const char *path, char error[PLAN_ERROR_BYTES])
{
	struct ina_lines lines;
	json_t *document = NULL;

	if (!plan_open(&lines, path, error))
		document = plan_parse_json(path, lines.rest, error);
	ina_lines_close(&lines);
	return document;
}

int plan_check_version(const char *path, const json_t *document, int latest,
		       char error[PLAN_ERROR_BYTES])
{
	const json_t *version = json_object_get(document, "version");
	double number = json_number_value(version);

	if (!json_is_number(version))
		return plan_explain(
			error, -EINVAL,
			"%s: it has no version number; begin it with {\"version\": %d,",
			path, latest);
	if (number < 1 || number > latest || number != (int)number)
		return plan_explain(
			error, -EINVAL,
			"%s: version %g is unknown; this ina reads up to version %d",
			path, number, latest);
	return 0;
}
