/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the benchmarks share. This header runs the programs that are measured,
 * and reads their JSON reports. Its functions are for one thread, and exit on a
 * failure unless they say otherwise.
 */
#ifndef INA_BENCH_COMMON_COMMAND_H
#define INA_BENCH_COMMON_COMMAND_H

#include <jansson.h>
#include <sys/types.h>

#include <util/child.h>
#include <util/must.h>

struct command {
	char *argv[128];
	unsigned int count;
};

/**
 * command_add() - append arguments
 * @command: begins zeroed
 * @word: and those after it, up to a NULL; they are not copied
 */
void command_add(struct command *command, const char *word, ...)
	__attribute__((sentinel));

/**
 * command_start() - start a program, with no input
 * @command: the program and its arguments
 * @output: for its standard output; NULL sends that to standard error
 *
 * Return: the child, for command_wait().
 */
pid_t command_start(const struct command *command, FILE *output);

/**
 * command_wait() - wait for a program to succeed
 * @pid: from command_start()
 * @what: names it in the error message
 *
 * Return: its peak resident memory, in KiB.
 */
long command_wait(pid_t pid, const char *what);

/**
 * command_run() - start a program, and wait for it to succeed
 * @command: the program and its arguments
 * @output: as for command_start()
 * @what: names it in the error message
 */
void command_run(const struct command *command, FILE *output, const char *what);

/**
 * output_open() - make a file in memory, for a program's output
 */
FILE *output_open(void);

/**
 * output_rewind() - prepare to read what a program has written
 * @output: from output_open()
 */
void output_rewind(FILE *output);

/**
 * output_json() - parse what a program has written
 * @output: from output_open(); is closed
 */
json_t *output_json(FILE *output);

/**
 * command_json() - run a program, and parse the JSON document that it prints
 * @command: the program and its arguments
 * @what: names it in the error message
 */
json_t *command_json(const struct command *command, const char *what);

/**
 * command_try_json() - command_json() for a caller that goes on after a failure
 * @command: the program and its arguments
 *
 * Return: NULL if it did not start, failed, or printed no valid JSON.
 */
json_t *command_try_json(const struct command *command);

/**
 * command_json_in_time() - command_json() for mpirun with a --timeout
 * @command: mpirun and its arguments
 * @what: names it in the error message
 *
 * Return: NULL if the time ran out.
 */
json_t *command_json_in_time(const struct command *command, const char *what);

static inline double number_of(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static inline const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

#endif /* INA_BENCH_COMMON_COMMAND_H */
