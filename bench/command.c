// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Running the programs that are compared. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compare.h"

char *format(const char *pattern, ...)
{
	va_list args;
	char *text;

	va_start(args, pattern);
	if (vasprintf(&text, pattern, args) < 0)
		errx(1, "out of memory");
	va_end(args);
	return text;
}

void command_add(struct command *command, const char *word, ...)
{
	va_list words;

	va_start(words, word);
	for (; word; word = va_arg(words, const char *)) {
		if (command->count + 1 == sizeof(command->argv) / sizeof(word))
			errx(2, "too many arguments");
		command->argv[command->count++] = (char *)word;
	}
	va_end(words);
}

pid_t command_start(const struct command *command, FILE *output)
{
	posix_spawn_file_actions_t files;
	pid_t pid;

	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null",
					 O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&files, fileno(output ?: stderr),
					 STDOUT_FILENO);
	errno = posix_spawnp(&pid, command->argv[0], &files, NULL,
			     command->argv, environ);
	if (errno)
		err(1, "cannot run %s (see make deps)", command->argv[0]);
	posix_spawn_file_actions_destroy(&files);
	return pid;
}

void command_wait(pid_t pid, const char *what)
{
	int status;

	if (waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s failed", what);
}

void command_run(const struct command *command, FILE *output, const char *what)
{
	command_wait(command_start(command, output), what);
}

FILE *output_open(void)
{
	FILE *output = fdopen(memfd_create("output", MFD_CLOEXEC), "r");

	if (!output)
		err(1, "cannot make a file for a command's output");
	return output;
}

void output_rewind(FILE *output)
{
	if (fseek(output, 0, SEEK_SET))
		err(1, "cannot read a command's output");
}

json_t *output_report(FILE *output, double *time_us)
{
	json_error_t error;
	json_t *document;

	output_rewind(output);
	document = json_loadf(output, 0, &error);
	if (!document || json_unpack_ex(document, &error, 0, "{s[{sF}]}",
					"results", "time_us", time_us))
		errx(1, "cannot read a benchmark's report: %s", error.text);
	fclose(output);
	return document;
}
