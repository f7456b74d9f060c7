// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a job costs between collectives. Starts a lab with itself as the rank. */
#include <cli/args.h>
#include <cli/print.h>
#include <err.h>
#include <ina/ina.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../compare/command.h"

#define SETTLE_SECONDS 1
#define IDLE_SECONDS 10

enum {
	CPU_US,
	WAKE_UPS,
	COSTS
};

static const char help[] =
	"Usage: idle [--json]\n"
	"\n"
	"Prints, as JSON, the most CPU time and wake-ups that one of 8 ranks has in 10\n"
	"idle seconds after a sum. Needs root.\n";

static void add_costs(int64_t costs[COSTS], int sign)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	costs[CPU_US] +=
		sign *
		((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
		 usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
	costs[WAKE_UPS] += sign * usage.ru_nvcsw;
}

static int be_a_rank(void)
{
	static float values[1 << 18];
	int64_t costs[COSTS] = {};
	struct ina_comm *comm;

	if (ina_init(&comm))
		errx(1, "%s", ina_last_error(NULL));
	if (ina_allreduce(comm, values, values,
			  sizeof(values) / sizeof(*values), INA_FLOAT32,
			  INA_SUM))
		errx(1, "%s", ina_last_error(comm));
	sleep(SETTLE_SECONDS);
	add_costs(costs, -1);
	sleep(IDLE_SECONDS);
	add_costs(costs, 1);
	if (ina_allreduce(comm, costs, costs, COSTS, INA_INT64, INA_MAX))
		errx(1, "%s", ina_last_error(comm));
	if (!ina_rank(comm))
		cli_print_json(json_pack("{si sI sI}", "seconds", IDLE_SECONDS,
					 "cpu_us", (json_int_t)costs[CPU_US],
					 "wake_ups",
					 (json_int_t)costs[WAKE_UPS]));
	ina_destroy(comm);
	return cli_finish(0);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "inside", no_argument, NULL, 'i' },
		CLI_LAST_OPTIONS,
	};
	static struct command lab;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0)
		if (option == 'i')
			return be_a_rank();
	cli_no_operands(argc, argv);
	command_add(&lab, command_beside("../bin/ina"), "lab", "run", "--ranks",
		    "8", "--", command_beside("idle"), "--inside", NULL);
	execv(*lab.argv, lab.argv);
	err(1, "cannot run %s", *lab.argv);
}
