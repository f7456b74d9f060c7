// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina reducer */
#include <linux/ina_wire.h>

#include <tools/console/args.h>
#include <tools/operate/launch/reducer.h>

#include "rank.h"

#define REDUCERS_MAX (INA_RANKS_MAX - 2)

static const char help[] =
	"Usage: ina reducer --index I\n"
	"       ina reducer --last K -- COMMAND...\n"
	"\n"
	"Serves as a dedicated reducer (a parameter server) until the job ends.\n"
	"\n"
	"      --index I   be reducer I, from 0, of a job with INA_REDUCERS=K. It needs\n"
	"                  the ranks' INA_REDUCERS, INA_WORLD_SIZE, INA_ROOT and INA_KEY\n"
	"      --last K    under a launcher: the last K of its processes are reducers,\n"
	"                  and the others run COMMAND as a job that is K ranks smaller\n";

int reducer_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "index", required_argument, NULL, 'i' },
		{ "last", required_argument, NULL, 'l' },
		CLI_LAST_OPTIONS,
	};
	int option, index = -1, last = 0;

	while ((option = cli_option(argc, argv, "+:", options, help)) >= 0) {
		if (option == 'i')
			index = cli_number("--index", optarg, 0,
					   REDUCERS_MAX - 1);
		else
			last = cli_number("--last", optarg, 1, REDUCERS_MAX);
	}
	if ((index >= 0) == (last > 0))
		cli_usage_error("give either --index or --last");
	if (!last) {
		cli_no_operands(argc, argv);
		return reducer_run(index);
	}
	if (optind == argc)
		cli_usage_error("--last needs a command for the ranks");
	return reducer_run_launched(last, argv + optind);
}
