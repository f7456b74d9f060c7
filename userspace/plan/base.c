// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include <lib/lines.h>

#include "base.h"

static void *must(void *memory)
{
	if (!memory)
		errx(1, "out of memory");
	return memory;
}

void *plan_alloc(size_t count, size_t size)
{
	return must(calloc(count ?: 1, size ?: 1));
}

char *plan_strdup(const char *text)
{
	return must(strdup(text));
}

char *plan_vformat(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *plan_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = plan_vformat(format, args);
	va_end(args);
	return text;
}

/* The room doubles whenever the count reaches a power of two. */
void *plan_grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count * 2 ?: 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

int plan_ascending(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

double plan_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int plan_explain(char error[PLAN_ERROR_BYTES], int err, const char *format, ...)
{
	va_list args;
	char *text;

	/* An argument may be the earlier @error. */
	va_start(args, format);
	text = plan_vformat(format, args);
	va_end(args);
	snprintf(error, PLAN_ERROR_BYTES, "%s", text);
	free(text);
	for (char *c = error; *c; c++)
		if ((u8)*c < ' ' || *c == 0x7f)
			*c = '?';
	return err;
}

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
