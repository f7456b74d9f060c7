/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Running the programs that are measured. These exit if one fails. */
#ifndef INA_BENCH_COMMAND_H
#define INA_BENCH_COMMAND_H

#include <jansson.h>
#include <sys/types.h>

#include <util/must.h>

struct command {
	char *argv[128];
	unsigned int count;
};

void command_add(struct command *command, const char *word, ...)
	__attribute__((sentinel));
/* The path of @name, from the folder that this program is in. */
char *command_beside(const char *name);

/* Its standard output goes to @output, or to standard error if that is NULL. */
pid_t command_start(const struct command *command, FILE *output);
/* Returns the most memory that it had, in KiB. */
long command_wait(pid_t pid, const char *what);
void command_run(const struct command *command, FILE *output, const char *what);

FILE *output_open(void);
void output_rewind(FILE *output);
/* Reads and closes it. */
json_t *output_json(FILE *output);
/* Runs @command, which prints one JSON document. */
json_t *command_json(const struct command *command, const char *what);
/* The same for mpirun, but gives NULL if its --timeout has run out. */
json_t *command_json_in_time(const struct command *command, const char *what);

static inline double number_of(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static inline const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

#endif /* INA_BENCH_COMMAND_H */
