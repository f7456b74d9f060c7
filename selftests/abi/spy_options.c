// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Preloaded, this prints the options that a command really takes, and ends it. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int getopt_long(int argc, char *const *argv, const char *letters,
		const struct option *options, int *index)
{
	static const char *const takes[] = { "alone", "value", "optional" };
	const char *command = program_invocation_short_name;

	for (; options->name; options++)
		printf("%s --%s %s\n", command, options->name,
		       takes[options->has_arg]);
	for (; *letters; letters++)
		if (!strchr("+-:", *letters))
			printf("%s -%c %s\n", command, *letters,
			       takes[letters[1] == ':']);
	exit(0);
}
