// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <util/macros.h>

#include "command.h"

void command_add(struct command *command, const char *word, ...)
{
	va_list words;

	va_start(words, word);
	for (; word; word = va_arg(words, const char *)) {
		if (command->count + 1 == ARRAY_SIZE(command->argv))
			errx(2, "too many arguments");
		command->argv[command->count++] = (char *)word;
	}
	va_end(words);
}

static pid_t try_start(const struct command *command, FILE *output)
{
	const int fds[] = { INA_CHILD_NULL, fileno(output ?: stderr),
			    STDERR_FILENO };
	pid_t pid = ina_child_start(command->argv, fds);

	if (pid < 0)
		warn("cannot run %s (see make deps)", command->argv[0]);
	return pid;
}

pid_t command_start(const struct command *command, FILE *output)
{
	pid_t pid = try_start(command, output);

	if (pid < 0)
		exit(1);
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

static json_t *try_read_json(FILE *output)
{
	json_error_t error;
	json_t *document;

	output_rewind(output);
	document = json_loadf(output, 0, &error);
	if (!document)
		warnx("cannot read a benchmark's report: %s", error.text);
	return document;
}

json_t *output_json(FILE *output)
{
	json_t *document = try_read_json(output);

	if (!document)
		exit(1);
	fclose(output);
	return document;
}

json_t *command_try_json(const struct command *command)
{
	FILE *output = output_open();
	pid_t pid = try_start(command, output);
	json_t *document = NULL;
	int status;

	if (pid > 0 && waitpid(pid, &status, 0) == pid && !status)
		document = try_read_json(output);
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
