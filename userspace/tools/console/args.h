/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * console/ is what ina and the benchmarks share for their command lines: this
 * header parses arguments, print.h writes JSON and files, and progress.h draws
 * a progress bar. All are for a program's main thread.
 * May use: util.
 *
 * On wrong usage, the functions here print a message and exit with status 2.
 */
#ifndef INA_TOOLS_CONSOLE_ARGS_H
#define INA_TOOLS_CONSOLE_ARGS_H

#include <getopt.h>
#include <stdint.h>

#define EXIT_USAGE 2

/*
 * A command or subcommand. @main gets its name as argv[0], and returns the exit
 * status. It is NULL if this build lacks the command.
 */
struct cli_command {
	const char *name;
	const char *summary;
	int (*main)(int argc, char **argv);
};

/**
 * cli_dispatch() - run the command that argv[1] names
 * @commands: ends with an empty entry
 * @argc: counts @argv
 * @argv: the arguments
 *
 * The command's name is added to the prefix of warn() and err(): "ina lab run:
 * ...".
 *
 * Return: the exit status.
 */
int cli_dispatch(const struct cli_command *commands, int argc, char **argv);

/**
 * cli_dispatch_or() - the same, for a command that also works without a subcommand
 * @commands: the subcommands, which the help of @own then lists
 * @own: runs if argv[1] is an option, or missing
 * @argc: counts @argv
 * @argv: the arguments
 *
 * Return: the exit status.
 */
int cli_dispatch_or(const struct cli_command *commands,
		    int (*own)(int argc, char **argv), int argc, char **argv);

/**
 * cli_usage_error() - print a message and a pointer to --help, and exit
 * @format: as for printf()
 */
_Noreturn void cli_usage_error(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/**
 * cli_option() - getopt_long(), which also handles wrong options and --help
 * @argc: counts @argv
 * @argv: the arguments
 * @letters: begins with ":", or with "+:" to stop at the first operand
 * @options: ends with CLI_LAST_OPTIONS
 * @help: printed for -h and --help, before exiting
 *
 * Return: the next option, or -1.
 */
int cli_option(int argc, char **argv, const char *letters,
	       const struct option *options, const char *help);

#define CLI_LAST_OPTIONS { "help", no_argument, NULL, 'h' }, {}

/**
 * cli_no_operands() - refuse any argument from optind on
 * @argc: counts @argv
 * @argv: as for cli_option()
 */
void cli_no_operands(int argc, char **argv);

/**
 * cli_number() - parse a whole number
 * @name: the option, for the message
 * @text: decimal digits
 * @min: the least allowed
 * @max: the largest allowed
 */
uint64_t cli_number(const char *name, const char *text, uint64_t min,
		    uint64_t max);

/**
 * cli_bytes() - parse a size
 * @name: the option, for the message
 * @text: bytes, or with K, M or G for powers of 1024
 * @max: the largest allowed
 */
uint64_t cli_bytes(const char *name, const char *text, uint64_t max);

/**
 * cli_rate() - parse a rate into bit/s
 * @name: the option, for the message
 * @text: in tc's notation, such as 100mbit
 */
uint64_t cli_rate(const char *name, const char *text);

/**
 * cli_seconds() - parse seconds
 * @name: the option, for the message
 * @text: a decimal number
 * @min: the least allowed
 * @max: the largest allowed
 */
double cli_seconds(const char *name, const char *text, double min, double max);

/**
 * cli_duration() - parse a time of up to 10 s into nanoseconds
 * @name: the option, for the message
 * @text: in tc's notation, such as 12.5ms
 */
uint64_t cli_duration(const char *name, const char *text);

/**
 * cli_share() - parse a percentage into a number from 0 to 1
 * @name: the option, for the message
 * @text: such as 1.5%
 */
double cli_share(const char *name, const char *text);

/**
 * cli_choice() - parse one of several words
 * @name: the option, for the message
 * @text: its value
 * @choices: ends with NULL
 *
 * Return: the index in @choices.
 */
unsigned int cli_choice(const char *name, const char *text,
			const char *const *choices);

/**
 * cli_finish() - flush standard output before exiting
 * @status: the exit status so far
 *
 * Return: @status, or 1 if the output could not be written.
 */
int cli_finish(int status);

#endif /* INA_TOOLS_CONSOLE_ARGS_H */
