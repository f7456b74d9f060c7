// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Starts a lab with itself as the command. There, rank 0 gives each side its
 * turn, and the other ranks have nothing to do.
 */
#include <cli/lab_options.h>
#include <err.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compare.h"

#define SIZE_MAX_BYTES (1ULL << 30)
#define DEFAULT_RANKS "8"
#define DEFAULT_RATE "100mbit"

static const char help[] =
	"Usage: compare [OPTION...] [OPTION OF ina lab run...]\n"
	"\n"
	"Measures a float32 sum by ina and by a baseline on the same lab network,\n"
	"by default 8 ranks on links of 100mbit. Needs root.\n"
	"\n"
	"  --against mpi|no-switch  Open MPI with its best algorithm, or ina with the\n"
	"                           switch endpoints stopped (mpi)\n"
	"  --size SIZE              of the message (8M)\n"
	"  --repeats N              of each side (3)\n"
	"  --quick                  2M, one repeat, and only MPI's likeliest algorithms\n"
	"  --json                   one JSON document instead of text\n";

static void settle_options(struct comparison *comparison)
{
	lab_options_check(&comparison->lab);
	if (!comparison->size)
		comparison->size = comparison->quick ? 2 << 20 : 8 << 20;
	if (!comparison->repeats)
		comparison->repeats = comparison->quick ? 1 : 3;
	if (comparison->baseline == BASELINE_MPI && comparison->lab.ipv6)
		cli_usage_error(
			"Open MPI is run over IPv4; use --ipv6 with --against no-switch");
}

static uint64_t read_size(const char *text)
{
	uint64_t size = cli_bytes("--size", text, SIZE_MAX_BYTES);

	if (!size || size % sizeof(float))
		cli_usage_error(
			"--size must be a positive multiple of 4, not '%s'",
			text);
	return size;
}

/* Adds the lab's options to @lab, and returns whether this runs inside it. */
static bool read_options(struct comparison *comparison, struct command *lab,
			 int argc, char **argv)
{
	static const char *const baselines[] = { "mpi", "no-switch", NULL };
	static const struct option options[] = {
		LAB_OPTIONS,
		{ "against", required_argument, NULL, 'a' },
		{ "size", required_argument, NULL, 's' },
		{ "repeats", required_argument, NULL, 'r' },
		{ "quick", no_argument, NULL, 'q' },
		{ "json", no_argument, NULL, 'j' },
		{ "inside", no_argument, NULL, 'i' },
		CLI_LAST_OPTIONS,
	};
	bool inside = false;
	int option;

	for (int first = 1;
	     (option = cli_option(argc, argv, "+:", options, help)) >= 0;
	     first = optind) {
		if (option >= LAB_OPTION_FIRST) {
			lab_option_read(&comparison->lab, option, optarg);
			while (first < optind)
				command_add(lab, argv[first++], NULL);
		} else if (option == 'a') {
			comparison->baseline =
				cli_choice("--against", optarg, baselines);
		} else if (option == 's') {
			comparison->size = read_size(optarg);
		} else if (option == 'r') {
			comparison->repeats =
				cli_number("--repeats", optarg, 1, REPEATS_MAX);
		}
		comparison->quick |= option == 'q';
		comparison->json |= option == 'j';
		inside |= option == 'i';
	}
	cli_no_operands(argc, argv);
	settle_options(comparison);
	return inside;
}

/* The baseline goes first: a daemon that has had no flow leaves no XDP behind. */
static void take_turns(const struct comparison *comparison)
{
	struct series ina = {}, baseline = {};

	set_daemons(comparison, "stop");
	if (comparison->baseline == BASELINE_MPI)
		measure_mpi(comparison, &baseline);
	else
		measure_ina(comparison, &baseline);
	set_daemons(comparison, "start");
	measure_ina(comparison, &ina);
	report(comparison, &ina, &baseline);
}

int main(int argc, char **argv)
{
	static struct comparison comparison;
	static struct command lab;
	const char *self = realpath("/proc/self/exe", NULL), *folder;

	if (!self)
		err(1, "cannot find this program's file");
	folder = dirname(format("%s", self));
	comparison.ina = format("%s/../bin/ina", folder);
	comparison.mpi_peer = format("%s/mpi-bench", folder);
	comparison.lab = lab_defaults;
	lab_option_read(&comparison.lab, LAB_OPTION_RANKS, DEFAULT_RANKS);
	lab_option_read(&comparison.lab, LAB_OPTION_RATE, DEFAULT_RATE);
	command_add(&lab, comparison.ina, "lab", "run", "--ranks",
		    DEFAULT_RANKS, "--rate", DEFAULT_RATE, NULL);

	if (read_options(&comparison, &lab, argc, argv)) {
		if (!strcmp(getenv("INA_RANK") ?: "", "0"))
			take_turns(&comparison);
		return cli_finish(0);
	}
	if (comparison.baseline == BASELINE_MPI &&
	    access(comparison.mpi_peer, X_OK))
		errx(1,
		     "mpi-bench was not built: it needs Open MPI; see make deps");
	command_add(&lab, "--", self, "--inside", NULL);
	for (int i = 1; i < argc; i++)
		command_add(&lab, argv[i], NULL);
	execv(comparison.ina, lab.argv);
	err(1, "cannot run %s", comparison.ina);
}
