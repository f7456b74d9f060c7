// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>

#include "print.h"

void cli_print_json(json_t *document)
{
	if (json_dumpf(document, stdout,
		       JSON_INDENT(2) | JSON_REAL_PRECISION(10)))
		errx(1, "cannot write the report");
	putchar('\n');
	json_decref(document);
}

FILE *cli_create(const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		err(1, "cannot write %s", path);
	return file;
}

void cli_close(FILE *file, const char *path)
{
	if (ferror(file) || fclose(file))
		err(1, "cannot write %s", path);
}

void cli_save_json(const char *path, json_t *document)
{
	FILE *file = cli_create(path);

	json_dumpf(document, file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
	fputc('\n', file);
	cli_close(file, path);
	json_decref(document);
}
