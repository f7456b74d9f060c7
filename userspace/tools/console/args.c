// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <util/must.h>

#include "args.h"

#define RATE_MIN 100e3
#define RATE_MAX 400e9
#define DURATION_MAX 10e9

struct unit {
	const char *suffix;
	double scale;
};

/* Set by cli_dispatch_or(), so that --help lists them. */
static const struct cli_command *subcommands;

void cli_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	fprintf(stderr, "Try '%s --help'.\n", program_invocation_short_name);
	exit(EXIT_USAGE);
}

static void list_commands(FILE *out, const struct cli_command *commands)
{
	fprintf(out, "Usage: %s COMMAND [ARGUMENT...]\n\n",
		program_invocation_short_name);
	for (; commands->name; commands++)
		fprintf(out, "  %-9s %s\n", commands->name, commands->summary);
	fputs("\nEvery command has --help.\n", out);
}

int cli_dispatch(const struct cli_command *commands, int argc, char **argv)
{
	if (argc < 2) {
		list_commands(stderr, commands);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		list_commands(stdout, commands);
		return 0;
	}
	for (; commands->name; commands++) {
		if (strcmp(argv[1], commands->name))
			continue;
		if (!commands->main)
			errx(1, "this build has no %s command; see make deps",
			     commands->name);
		program_invocation_short_name = must_format(
			"%s %s", program_invocation_short_name, commands->name);
		return commands->main(argc - 1, argv + 1);
	}
	cli_usage_error("unknown command '%s'", argv[1]);
}

int cli_dispatch_or(const struct cli_command *commands,
		    int (*own)(int argc, char **argv), int argc, char **argv)
{
	if (argc > 1 && *argv[1] != '-')
		return cli_dispatch(commands, argc, argv);
	subcommands = commands;
	return own(argc, argv);
}

int cli_option(int argc, char **argv, const char *letters,
	       const struct option *options, const char *help)
{
	int option = getopt_long(argc, argv, letters, options, NULL);
	const char *last = argv[optind - 1];

	if (option == 'h' || (option == '?' && optopt == 'h')) {
		fputs(help, stdout);
		if (subcommands) {
			putchar('\n');
			list_commands(stdout, subcommands);
		}
		exit(cli_finish(0));
	}
	if (option == ':')
		cli_usage_error("%s needs a value", last);
	if (option == '?' && optopt && strncmp(last, "--", 2))
		cli_usage_error("unknown option '-%c'", optopt);
	if (option == '?')
		cli_usage_error("unknown option '%s'", last);
	return option;
}

void cli_no_operands(int argc, char **argv)
{
	if (optind < argc)
		cli_usage_error("unexpected argument '%s'", argv[optind]);
}

uint64_t cli_number(const char *name, const char *text, uint64_t min,
		    uint64_t max)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < min ||
	    value > max)
		cli_usage_error("%s must be a number from %" PRIu64
				" to %" PRIu64 ", not '%s'",
				name, min, max, text);
	return value;
}

/* Parses a decimal with one of @units. strtod() alone would also accept "nan". */
static bool read_quantity(const char *text, const struct unit *units,
			  double *value)
{
	size_t digits = strspn(text, "0123456789.");
	char *end;

	*value = strtod(text, &end);
	if (!digits || end != text + digits)
		return false;
	for (; units->suffix; units++) {
		if (!strcasecmp(end, units->suffix)) {
			*value *= units->scale;
			return true;
		}
	}
	return false;
}

uint64_t cli_bytes(const char *name, const char *text, uint64_t max)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "K", 1 << 10 },
		{ "M", 1 << 20 },   { "G", 1 << 30 },
		{ "KiB", 1 << 10 }, { "MiB", 1 << 20 },
		{ "GiB", 1 << 30 }, {},
	};
	double bytes;

	if (!read_quantity(text, units, &bytes) || bytes > max)
		cli_usage_error(
			"%s must be a size such as 4096, 64K or 8M, at most %" PRIu64
			"G, not '%s'",
			name, max >> 30, text);
	return bytes;
}

uint64_t cli_rate(const char *name, const char *text)
{
	static const struct unit units[] = {
		{ "bit", 1 }, { "kbit", 1e3 }, { "mbit", 1e6 }, { "gbit", 1e9 },
		{},
	};
	double rate;

	if (!read_quantity(text, units, &rate) || rate < RATE_MIN ||
	    rate > RATE_MAX)
		cli_usage_error(
			"%s must be a rate from 100kbit to 400gbit, such as 100mbit, not '%s'",
			name, text);
	return llround(rate);
}

double cli_seconds(const char *name, const char *text, double min, double max)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(seconds >= min && seconds <= max))
		cli_usage_error("%s must be seconds from %g to %.0f, not '%s'",
				name, min, max, text);
	return seconds;
}

uint64_t cli_duration(const char *name, const char *text)
{
	static const struct unit units[] = {
		{ "us", 1e3 },
		{ "ms", 1e6 },
		{ "s", 1e9 },
		{},
	};
	double ns = 0;

	if (strcmp(text, "0") &&
	    (!read_quantity(text, units, &ns) || ns > DURATION_MAX))
		cli_usage_error(
			"%s must be a time from 0 to 10s, such as 10ms or 500us, not '%s'",
			name, text);
	return llround(ns);
}

/* A bare 0.01 could mean 1% or 0.01%, so only 0 may go without the sign. */
double cli_share(const char *name, const char *text)
{
	static const struct unit units[] = { { "%", 1 }, {} };
	double percent = 0;

	if (strcmp(text, "0") &&
	    (!read_quantity(text, units, &percent) || percent > 100))
		cli_usage_error(
			"%s must be a percentage from 0%% to 100%%, such as 1%%, not '%s'",
			name, text);
	return percent / 100;
}

unsigned int cli_choice(const char *name, const char *text,
			const char *const *choices)
{
	char list[256] = "";

	for (unsigned int i = 0; choices[i]; i++) {
		size_t used = strlen(list);

		if (!strcmp(text, choices[i]))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s",
			 i ? ", " : "", choices[i]);
	}
	cli_usage_error("%s must be one of %s, not '%s'", name, list, text);
}

int cli_finish(int status)
{
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	warnx("cannot write to standard output");
	return 1;
}
