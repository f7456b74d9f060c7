// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The XDP switch alone on one core, beside programs that do less. */
#include <stdlib.h>

#include <tools/console/args.h>
#include <tools/console/print.h>

#include "../common/median.h"
#include "switch.h"

#define REPEATS_MAX 99

static const char help[] =
	"Usage: switch [--payload BYTES] [--repeats N] [--json]\n"
	"\n"
	"Measures how fast the XDP switch takes contributions in on one core, beside\n"
	"programs that do less on the same path. Needs root and ip.\n"
	"\n"
	"  --payload BYTES  a multiple of 32, from 448 to 2976 (1408)\n"
	"  --repeats N      of each program, in turns (15)\n";

static const char *const path_names[PATHS] = { "test-run", "veth" };
static const char *const program_names[PROGRAMS] = { "count", "read",
						     "switch" };

static double ns[PATHS][PROGRAMS][REPEATS_MAX];

static void measure_all(u32 repeats)
{
	for (int path = 0; path < PATHS; path++) {
		for (u32 i = 0; i < repeats; i++)
			for (int program = 0; program < PROGRAMS; program++)
				ns[path][program][i] =
					path_measure(path, program);
		for (int program = 0; program < PROGRAMS; program++)
			sort_for_median(ns[path][program], repeats);
	}
}

/* Adds a result to @rows, or prints it if @rows is NULL. */
static void report_row(json_t *rows, enum path path, enum program program,
		       u32 repeats, u32 len)
{
	const double *times = ns[path][program], bits = 8.0 * len;
	double median = times[repeats / 2], slowest = times[repeats - 1];
	double of_read = ns[path][PROGRAM_READ][repeats / 2] / median;

	if (!rows) {
		printf("%-9s %-8s %6.0f %7.1f %8.1f %8.1f %8.2f\n",
		       path_names[path], program_names[program], median,
		       bits / median, bits / slowest, bits / times[0], of_read);
		return;
	}
	json_array_append_new(
		rows,
		json_pack("{ss ss sf sf sf sf sf}", "path", path_names[path],
			  "program", program_names[program], "time_ns", median,
			  "gbps", bits / median, "slowest_gbps", bits / slowest,
			  "fastest_gbps", bits / times[0], "of_read", of_read));
}

static void report(u32 repeats, u32 len, bool json)
{
	json_t *rows = json ? json_array() : NULL;

	if (!json)
		printf("%u ranks, payload %u B, one core, medians of %u\n"
		       "path      program      ns  Gbit/s  slowest  fastest  of read\n",
		       LOAD_RANKS, len, repeats);
	for (int path = 0; path < PATHS; path++)
		for (int program = 0; program < PROGRAMS; program++)
			report_row(rows, path, program, repeats, len);
	if (json)
		cli_print_json(json_pack("{si si si so}", "ranks", LOAD_RANKS,
					 "payload", len, "repeats", repeats,
					 "results", rows));
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "payload", required_argument, NULL, 'p' },
		{ "repeats", required_argument, NULL, 'r' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS
	};
	u32 len = 1408, repeats = 15;
	bool json = false;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1) {
		if (option == 'p')
			len = cli_number("--payload", optarg, INA_PAYLOAD_MIN,
					 INA_XDP_PART);
		else if (option == 'r')
			repeats =
				cli_number("--repeats", optarg, 1, REPEATS_MAX);
		else
			json = true;
	}
	cli_no_operands(argc, argv);
	if (len % INA_GRANULE)
		cli_usage_error("--payload must be a multiple of %d, not %u",
				INA_GRANULE, len);
	paths_prepare(len);
	measure_all(repeats);
	report(repeats, len, json);
	return cli_finish(0);
}
