// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>
#include <string.h>

#include "commands.h"

static const struct cli_command commands[] = {
	{ "bench", "measure allreduce, as one rank of a job", bench_main },
	{ "lab", "run a job on a private test network", lab_main },
	{},
};

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--version")) {
		puts("ina " INA_VERSION);
		return cli_finish(0);
	}
	return cli_finish(cli_dispatch(commands, argc, argv));
}
