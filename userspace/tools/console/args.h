/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading a command line. On wrong usage these exit with status 2. */
#ifndef INA_CLI_ARGS_H
#define INA_CLI_ARGS_H

#include <getopt.h>
#include <stdint.h>

#define EXIT_USAGE 2

/* A command, or one of a command's own. @main gets its name as argv[0]. */
struct cli_command {
	const char *name;
	const char *summary;
	int (*main)(int argc, char **argv);
};

/*
 * Runs the one of @commands, which end with an empty entry, that argv[1] names.
 * Its name joins the prefix of warn() and err(): "ina lab run: ...".
 */
int cli_dispatch(const struct cli_command *commands, int argc, char **argv);
/* Runs @own if argv[1] is an option; its help then lists the @commands. */
int cli_dispatch_or(const struct cli_command *commands,
		    int (*own)(int argc, char **argv), int argc, char **argv);

_Noreturn void cli_usage_error(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/*
 * As getopt_long(), but handles wrong options, and prints @help for -h and
 * --help. @letters begins with ":", or with "+:" to stop at the first operand.
 */
int cli_option(int argc, char **argv, const char *letters,
	       const struct option *options, const char *help);
#define CLI_LAST_OPTIONS { "help", no_argument, NULL, 'h' }, {}

void cli_no_operands(int argc, char **argv);

/* Each reads @text, the value of the option @name. */
uint64_t cli_number(const char *name, const char *text, uint64_t min,
		    uint64_t max);
/* With K, M or G for powers of 1024. */
uint64_t cli_bytes(const char *name, const char *text, uint64_t max);
/* In bit/s, from tc's notation such as 100mbit. */
uint64_t cli_rate(const char *name, const char *text);
double cli_seconds(const char *name, const char *text, double min, double max);
/* In nanoseconds, from tc's notation such as 12.5ms. */
uint64_t cli_duration(const char *name, const char *text);
/* From 0 to 1, from a percentage such as 1.5%. */
double cli_share(const char *name, const char *text);
/* The index in @choices, which end with NULL. */
unsigned int cli_choice(const char *name, const char *text,
			const char *const *choices);

/* Returns @status, or 1 if standard output could not be written. */
int cli_finish(int status);

#endif /* INA_CLI_ARGS_H */
