// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tools/console/args.h>
#include <util/display.h>

#include "commands.h"

void launch_check_command(char **command)
{
	const char *program = *command ? basename(*command) : "";

	if (!strncmp(program, "mpirun", 6) || !strncmp(program, "mpiexec", 7))
		cli_usage_error(
			"srun starts each rank of an MPI program itself; leave out %s and its options",
			program);
	for (char **word = command; *word; word++)
		if (!strcmp(*word, ":"))
			cli_usage_error(
				"srun takes a lone ':' for the end of the command; put the command in a script");
}

static void add_word(struct sbatch_advice *line, const char *word)
{
	if (!ina_is_displayable(word))
		cli_usage_error(
			"the command and the files' names must be printable UTF-8, to stand in the launch line");
	sbatch_add(line, plan_strdup(word));
}

/* Adds "ina" if that is on the PATH, and else this program's full path. */
static void add_program(struct sbatch_advice *line)
{
	char *folders = plan_strdup(getenv("PATH") ?: ""), *rest = folders;
	char *own = realpath("/proc/self/exe", NULL);
	bool found = !own;

	while (rest && !found) {
		char *path = must_format("%s/ina", strsep(&rest, ":"));

		found = !access(path, X_OK);
		free(path);
	}
	add_word(line, found ? "ina" : own);
	free(folders);
	free(own);
}

static void add_plan(struct sbatch_advice *line, const char *plan)
{
	char *path = must_format("%s%s", plan && *plan == '-' ? "./" : "",
				 plan ?: "PLAN");

	add_word(line, path);
	free(path);
}

static char *finish(struct sbatch_advice *line)
{
	char *text = sbatch_command("", line);

	sbatch_free(line);
	/* Drop the blank that sbatch_command() puts before the first word. */
	memmove(text, text + 1, strlen(text));
	return text;
}

char *launch_apply_line(const struct launch_request *request, bool sudo)
{
	struct sbatch_advice line = {};

	if (sudo)
		add_word(&line, "sudo");
	add_program(&line);
	add_word(&line, "route");
	add_word(&line, "apply");
	add_plan(&line, request->plan);
	if (request->key_file) {
		add_word(&line, "--key-file");
		add_word(&line, request->key_file);
	}
	if (request->port)
		sbatch_add(&line, must_format("--port=%u", request->port));
	return finish(&line);
}

char *launch_line(const struct launch_request *request,
		  const struct sbatch_advice *advice)
{
	struct sbatch_advice line = {};

	add_word(&line, "srun");
	/* In a heterogeneous job, later components inherit --mpi from the first. */
	if (request->mpi) {
		char *option = must_format("--mpi=%s", request->mpi);

		add_word(&line, option);
		free(option);
	}
	for (u32 i = 0; i < advice->count; i++)
		add_word(&line, advice->arguments[i]);
	add_program(&line);
	add_word(&line, "plan");
	add_word(&line, "exec");
	add_plan(&line, request->plan);
	add_word(&line, "--");
	for (char **word = request->command; *word; word++)
		add_word(&line, *word);
	if (!*request->command)
		add_word(&line, "COMMAND");
	return finish(&line);
}
