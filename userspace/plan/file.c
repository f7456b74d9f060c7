// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>

#include "file.h"

int plan_open(struct ina_lines *lines, const char *path,
	      char error[PLAN_ERROR_BYTES])
{
	int err = ina_lines_open(lines, path, PLAN_FILE_MAX, error);

	if (!err && !strncmp(lines->rest, "```", 3))
		err = plan_explain(
			error, -EINVAL,
			"it begins with Markdown's ```; delete that line and the closing one");
	return err == -EINVAL ?
		       plan_explain(error, err, "%s: %s", path, error) :
		       err;
}

bool plan_is_json(const char *text)
{
	for (;; text += strcspn(text, "\r\n")) {
		text += strspn(text, " \t\r\n");
		if (*text != '#' && strncmp(text, "//", 2) != 0)
			return *text == '{' || !strncmp(text, "/*", 2);
	}
}

static bool is_whole_real(const json_t *value)
{
	double number = json_real_value(value);

	return json_is_real(value) && fabs(number) < 1e15 &&
	       number == floor(number);
}

/* JSON has one kind of number, so 256.0 serves wherever 256 does. */
static void make_integers(json_t *parent)
{
	const char *key;
	json_t *value;
	size_t i;

	json_array_foreach(parent, i, value) {
		if (is_whole_real(value))
			json_array_set_new(
				parent, i,
				json_integer(json_real_value(value)));
		else
			make_integers(value);
	}
	json_object_foreach(parent, key, value) {
		if (is_whole_real(value))
			json_object_set_new_nocheck(
				parent, key,
				json_integer(json_real_value(value)));
		else
			make_integers(value);
	}
}

/* jansson's message, or a clearer one for the most common mistakes. */
static const char *cause_of(const json_error_t *fault, const char *text)
{
	size_t end = ina_min(fault->position, strlen(text));

	if (!text[strspn(text, " \t\r\n")])
		return "the file is empty";
	if (json_error_code(fault) == json_error_null_character)
		return "a string has a NUL character";
	if (strstr(fault->text, "near '/'") || strstr(fault->text, "near '#'"))
		return "it allows no comments; delete this one";
	if (!end || !strchr("]}", text[--end]))
		return fault->text;
	while (end && strchr(" \t\r\n", text[end - 1]))
		end--;
	return end && text[end - 1] == ',' ?
		       "it allows no comma before the closing bracket" :
		       fault->text;
}

json_t *plan_parse_json(const char *path, const char *text,
			char error[PLAN_ERROR_BYTES])
{
	json_error_t fault;
	json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);

	if (!document)
		plan_explain(error, 0, "%s:%d: not valid JSON: %s", path,
			     fault.line, cause_of(&fault, text));
	make_integers(document);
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

	if (json_is_string(version))
		return plan_explain(
			error, -EINVAL,
			"%s: its version is a string; write numbers without quotes",
			path);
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
