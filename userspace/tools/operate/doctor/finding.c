// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <tools/operate/report.h>

#include "finding.h"

#define FINDING_BYTES 1024

static const char *const level_names[] = { "ok", "note", "broken" };

void add_finding(struct doctor *doctor, enum level level, const char *format,
		 ...)
{
	char text[FINDING_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	json_array_append_new(doctor->findings,
			      json_pack("{ss ss so sn}", "check", doctor->check,
					"level", level_names[level], "text",
					text_or_null(text), "cure"));
}

void set_cure(struct doctor *doctor, const char *format, ...)
{
	size_t count = json_array_size(doctor->findings);
	char text[FINDING_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put(json_array_get(doctor->findings, count - 1), "cure",
	    text_or_null(text));
}

int count_findings(const struct doctor *doctor, enum level level)
{
	json_t *finding;
	int count = 0;
	size_t i;

	json_array_foreach(doctor->findings, i, finding)
		count += !strcmp(text_at(finding, "level"), level_names[level]);
	return count;
}

json_t *named_in(const json_t *object, const char *list, const char *name)
{
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(object, list), i, each)
		if (!strcmp(text_at(each, "name"), name))
			return each;
	return NULL;
}

bool fast_path_is(const struct doctor *doctor, const char *mode)
{
	return !strcmp(text_at(doctor->host, "fast_path_mode"), mode);
}

bool fast_path_is_forced(const struct doctor *doctor)
{
	return fast_path_is(doctor, "on") || fast_path_is(doctor, "generic");
}
