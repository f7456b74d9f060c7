// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <tools/console/args.h>
#include <tools/operate/report.h>
#include <util/must.h>

#include "show.h"

static unsigned int columns_max = UINT_MAX, rows_left = UINT_MAX;

static void put_text(FILE *out, const char *text, unsigned int columns)
{
	for (; *text; text++) {
		bool plain = *text >= ' ' && *text <= '~';
		unsigned int width = plain ? 1 : strlen("\\xff");

		if (width > columns)
			break;
		columns -= width;
		if (plain)
			fputc(*text, out);
		else
			fprintf(out, "\\x%02x", (u8)*text);
	}
	fputc('\n', out);
}

void show_line(const char *format, ...)
{
	va_list args;
	char *line;

	if (!rows_left)
		return;
	rows_left -= rows_left != UINT_MAX;
	va_start(args, format);
	line = must_vformat(format, args);
	va_end(args);
	put_text(stdout, line, columns_max);
	free(line);
}

void show_limit(unsigned int columns, unsigned int rows)
{
	columns_max = columns;
	rows_left = rows;
}

void show_report(json_t *report, bool json, void (*plain)(json_t *report))
{
	size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII |
		       JSON_REAL_PRECISION(6);

	if (!json)
		plain(report);
	else if (json_dumpf(report, stdout, flags) || putchar('\n') == EOF)
		errx(1, "cannot write the report");
	json_decref(report);
}

int show_failure(int err, const char *error)
{
	fprintf(stderr, "%s: ", program_invocation_short_name);
	put_text(stderr, error, UINT_MAX);
	return abs(err) == EINVAL ? EXIT_USAGE : 1;
}

static void __attribute__((format(printf, 2, 3)))
append(struct cell *cell, const char *format, ...)
{
	size_t used = strlen(cell->text);
	va_list args;

	va_start(args, format);
	vsnprintf(cell->text + used, sizeof(cell->text) - used, format, args);
	va_end(args);
}

static json_int_t rank_at(const json_t *ranks, size_t i)
{
	return json_integer_value(json_array_get(ranks, i));
}

struct cell cell_ranks(const json_t *ranks)
{
	size_t count = json_array_size(ranks);
	struct cell cell = {};

	for (size_t first = 0, last; first < count; first = last + 1) {
		last = first;
		while (last + 1 < count &&
		       rank_at(ranks, last + 1) == rank_at(ranks, last) + 1)
			last++;
		append(&cell, "%s%lld", first ? "," : "",
		       rank_at(ranks, first));
		if (last > first)
			append(&cell, "-%lld", rank_at(ranks, last));
	}
	return count ? cell : (struct cell){ "-" };
}

struct cell cell_user(json_int_t uid)
{
	const struct passwd *user = getpwuid(uid);
	struct cell cell = {};

	if (user)
		append(&cell, "%s", user->pw_name);
	else
		append(&cell, "%lld", uid);
	return cell;
}

struct cell cell_numbers(json_t *object)
{
	struct cell cell = {};
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value)
		if (json_integer_value(value))
			append(&cell, "%s%s %lld", *cell.text ? ", " : "", name,
			       json_integer_value(value));
	return *cell.text ? cell : (struct cell){ "none" };
}

void show_missing_inad(const json_t *report)
{
	if (!flag_at(report, "inad"))
		show_line(
			"inad is not running, so flows of libina's engine are not shown.");
}
