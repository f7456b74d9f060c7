// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"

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

char *command_beside(const char *name)
{
	char *self = realpath("/proc/self/exe", NULL), *path;

	if (!self)
		err(1, "cannot find this program's file");
	path = must_format("%s/%s", dirname(self), name);
	free(self);
	return path;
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

long command_wait(pid_t pid, const char *what)
{
	struct rusage usage;
	int status;

	if (wait4(pid, &status, 0, &usage) != pid || status)
		errx(1, "%s failed", what);
	return usage.ru_maxrss;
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

json_t *output_json(FILE *output)
{
	json_error_t error;
	json_t *document;

	output_rewind(output);
	document = json_loadf(output, 0, &error);
	if (!document)
		errx(1, "cannot read a benchmark's report: %s", error.text);
	fclose(output);
	return document;
}

json_t *command_json(const struct command *command, const char *what)
{
	FILE *output = output_open();

	command_run(command, output, what);
	return output_json(output);
}

json_t *command_json_in_time(const struct command *command, const char *what)
{
	FILE *output = output_open();
	pid_t pid = command_start(command, output);
	siginfo_t end;

	if (waitid(P_PID, pid, &end, WEXITED | WNOWAIT) ||
	    end.si_status != ETIMEDOUT) {
		command_wait(pid, what);
		return output_json(output);
	}
	waitpid(pid, NULL, 0);
	fclose(output);
	return NULL;
}
