// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tools/operate/system.h>
#include <util/child.h>

#include "slurm.h"

char *slurm_show(char *what, char error[PLAN_ERROR_BYTES])
{
	char *const argv[] = { "scontrol",
			       strcmp(what, "partitions") ? "-d" : "-o", "show",
			       what, NULL };
	int status;
	char *text =
		ina_child_output(argv, STDOUT_FILENO, PROGRAM_SECONDS, &status);

	if (text && !status)
		return text;
	if (text)
		plan_explain(
			error, 0,
			"scontrol show %s failed with status %d; run it to see why, or scontrol ping",
			what, status);
	else
		plan_explain(
			error, 0,
			"scontrol is not in PATH, or did not answer in time; give its output to --cluster instead");
	free(text);
	return NULL;
}

/* Whether the program succeeds, and writes @text to the descriptor @fd. */
static bool prints(char *const *argv, int fd, const char *text)
{
	int status = 1;
	char *output = ina_child_output(argv, fd, PROGRAM_SECONDS, &status);
	bool found = output && !status && strstr(output, text);

	free(output);
	return found;
}

const char *slurm_choose_mpi(void)
{
	char *const list[] = { "srun", "--mpi=list", NULL };
	char *const config[] = { "scontrol", "show", "config", NULL };
	int status = 1;
	char *text = ina_child_output(config, STDOUT_FILENO, PROGRAM_SECONDS,
				      &status);
	const char *line = text && !status ? strstr(text, "\nMpiDefault") :
					     NULL;
	char usual[16] = "";

	if (line)
		sscanf(line, " MpiDefault = %15s", usual);
	free(text);
	if (strcmp(usual, "none") && strcmp(usual, "(null)"))
		return NULL;
	/* Slurm's releases differ in whether the list goes to stdout or stderr. */
	return prints(list, STDOUT_FILENO, "pmix") ||
			       prints(list, STDERR_FILENO, "pmix") ?
		       "pmix" :
		       NULL;
}
