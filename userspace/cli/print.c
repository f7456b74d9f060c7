// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <err.h>
#include <string.h>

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

json_t *cli_json_address(const struct ina_addr *address)
{
	char text[INET6_ADDRSTRLEN];
	struct in6_addr ip;

	memcpy(&ip, address->ip, sizeof(ip));
	if (IN6_IS_ADDR_V4MAPPED(&ip))
		return json_sprintf("%s:%u",
				    inet_ntop(AF_INET, &address->ip[3], text,
					      sizeof(text)),
				    ntohs(address->port));
	return json_sprintf("[%s]:%u",
			    inet_ntop(AF_INET6, &ip, text, sizeof(text)),
			    ntohs(address->port));
}

json_t *cli_json_counters(const struct ina_counters *counters)
{
	json_t *object = json_object();

#define ADD_COUNTER(name, text) \
	json_object_set_new(object, #name, json_integer(counters->name));
	INA_COUNTERS(ADD_COUNTER)
	return object;
}
