// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Starts a lab with itself as the rank. */
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "alone.h"

static const char help[] =
	"Usage: alone [--json] idle|growth|lanes\n"
	"\n"
	"Measures ina on unshaped links of a lab, and prints JSON. Needs root.\n"
	"\n"
	"  idle    the most CPU time and wake-ups of one of 8 ranks in 10 idle seconds\n"
	"  growth  time and memory for sums of 32 to 320 MiB, on 8 ranks\n"
	"  lanes   rate, and the load of the busiest thread, on 2 ranks\n";

static const char *const names[] = { "idle", "growth", "lanes", NULL };

static const struct benchmark {
	json_t *(*measure)(void);
	const char *lab[8];
} benchmarks[] = {
	{ measure_idle, { "--ranks", "8" } },
	{ measure_growth, { "--ranks", "8" } },
	{ measure_lanes, { "--ranks", "2", "--switch", "none" } },
};

static int be_a_rank(const struct benchmark *benchmark)
{
	json_t *report = benchmark->measure();

	if (!strcmp(getenv("INA_RANK") ?: "", "0"))
		cli_print_json(report);
	return cli_finish(0);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "inside", no_argument, NULL, 'i' },
		CLI_LAST_OPTIONS,
	};
	const struct benchmark *benchmark;
	static struct command lab;
	bool inside = false;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0)
		inside |= option == 'i';
	if (optind + 1 != argc)
		cli_usage_error("name one benchmark");
	benchmark =
		&benchmarks[cli_choice("the benchmark", argv[optind], names)];
	if (inside)
		return be_a_rank(benchmark);
	command_add(&lab, ina_child_beside("../bin/ina"), "lab", "run", NULL);
	for (const char *const *word = benchmark->lab; *word; word++)
		command_add(&lab, *word, NULL);
	command_add(&lab, "--", ina_child_beside("alone"), "--inside",
		    argv[optind], NULL);
	execv(*lab.argv, lab.argv);
	err(1, "cannot run %s", *lab.argv);
}
