// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <string.h>
#include <unistd.h>

#include <tools/console/args.h>
#include <tools/operate/launch/srun.h>

#include "exec.h"

static const char help[] =
	"Usage: ina plan exec PLAN -- COMMAND...\n"
	"\n"
	"Under a launcher, runs COMMAND with the GPU, CPUs, NUMA node, NIC and place in\n"
	"its host's order that PLAN gives this rank. PLAN comes from ina plan --output.\n"
	"Under srun it also sets the variables that PyTorch and torchrun need.\n";

int plan_exec_main(int argc, char **argv)
{
	static const struct option options[] = { CLI_LAST_OPTIONS };
	char error[PLAN_ERROR_BYTES];
	static struct launch launch;
	const char *path;

	cli_option(argc, argv, "+:", options, help);
	if (optind == argc)
		cli_usage_error("the plan is missing");
	path = argv[optind++];
	optind += optind < argc && !strcmp(argv[optind], "--");
	if (optind == argc)
		cli_usage_error("the command to run is missing");
	if (launch_read(&launch, path, error) ||
	    launch_prepare_rank(&launch, path, error))
		errx(EXIT_USAGE, "%s", error);
	execvp(argv[optind], argv + optind);
	err(1, "cannot run %s", argv[optind]);
}
