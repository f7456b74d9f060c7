// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Starts a lab with itself as the command. There, rank 0 runs each side on all
 * hosts, and the other ranks exit at once.
 */
#include <tools/lab/options.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ina.h"
#include "launch.h"
#include "peers.h"
#include "report.h"

#define SIZE_MAX_BYTES (1ULL << 30)
#define DEFAULT_RANKS "8"
#define DEFAULT_RATE "100mbit"

static const char help[] =
	"Usage: compare [OPTION...] [OPTION OF ina lab run...]\n"
	"       compare --hosts HOST,HOST... [OPTION...]\n"
	"\n"
	"Measures a collective of float32 by ina and by its baselines, in turn. The\n"
	"network is a lab's, by default 8 ranks on links of 100mbit, which needs root; or\n"
	"that of real hosts, which mpirun must reach, and where this build has the same\n"
	"path.\n"
	"\n"
	"  --against LIST     of mpi and gloo, each with its best settings, and\n"
	"                     no-switch: ina with the switch endpoints stopped;\n"
	"                     or none (mpi,gloo)\n"
	"  --size SIZE        of the message (8M)\n"
	"  --collective NAME  allreduce, broadcast or reduce (allreduce)\n"
	"  --zeros PERCENT    of the values are zero, in runs of 64K (0%)\n"
	"  --warmup-time TIME ina warms up for up to so long, at most 10s (0)\n"
	"  --precision BITS   of ina's words: 16, 32 or 64\n"
	"  --narrow           values of 2 bytes: bfloat16 for ina, float16 for Gloo\n"
	"  --repeats N        of each side (3)\n"
	"  --quick            2M, one repeat, and only the likeliest algorithms\n"
	"  --hosts LIST       real hosts, one rank on each\n"
	"  --interface NAME   theirs, if they have several\n"
	"  --json             one JSON document instead of text\n";

static const char *const side_names[] = { "mpi", "gloo", "no-switch", "none",
					  NULL };

static void read_baselines(struct comparison *comparison, const char *text)
{
	char *list = must_format("%s", text), *rest = list;

	memset(comparison->runs, 0, sizeof(comparison->runs));
	while (rest)
		comparison->runs[cli_choice("--against", strsep(&rest, ","),
					    side_names)] = true;
	free(list);
}

static void use_real_hosts(struct comparison *comparison, bool shaped)
{
	if (shaped || comparison->runs[SIDE_NO_SWITCH])
		cli_usage_error(
			"the lab's options and no-switch do not go with --hosts");
	comparison->lab.rate = 0;
	comparison->lab.ranks = 1;
	for (const char *c = comparison->hosts; *c; c++)
		comparison->lab.ranks += *c == ',';
}

static void finish_options(struct comparison *comparison)
{
	bool *runs = comparison->runs;

	lab_options_check(&comparison->lab);
	if (!comparison->size)
		comparison->size = comparison->quick ? 2 << 20 : 8 << 20;
	if (!comparison->repeats)
		comparison->repeats = comparison->quick ? 1 : 3;
	if (!comparison->hosts)
		comparison->interface = "eth0";
	if (comparison->narrow)
		runs[SIDE_MPI] = false;
	if ((runs[SIDE_MPI] || runs[SIDE_GLOO]) && comparison->lab.ipv6)
		cli_usage_error(
			"the peers are run over IPv4; use --ipv6 with --against no-switch");
	for (enum side side = SIDE_MPI; side <= SIDE_GLOO; side++)
		if (runs[side] && access(peer_program(side), X_OK))
			errx(1, "the %s peer was not built; see make deps",
			     side_names[side]);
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

static void read_option(struct comparison *comparison, int option,
			const char *text)
{
	static const char *const precisions[] = { "16", "32", "64", NULL };

	if (option == 'a')
		read_baselines(comparison, text);
	else if (option == 'p')
		comparison->precision =
			precisions[cli_choice("--precision", text, precisions)];
	else if (option == 'c')
		comparison->collective = cli_choice("--collective", text,
						    bench_collective_names);
	else if (option == 'z')
		comparison->zeros = cli_share("--zeros", text);
	else if (option == 'w')
		comparison->warmup_time =
			cli_duration("--warmup-time", text) ? text : NULL;
	else if (option == 'H')
		comparison->hosts = text;
	else if (option == 'I')
		comparison->interface = text;
	else if (option == 's')
		comparison->size = read_size(text);
	else if (option == 'r')
		comparison->repeats =
			cli_number("--repeats", text, 1, REPEATS_MAX);
	comparison->narrow |= option == 'n';
	comparison->quick |= option == 'q';
	comparison->json |= option == 'j';
}

/* Adds the lab's options to @lab, and returns whether this runs inside it. */
static bool read_options(struct comparison *comparison, struct command *lab,
			 int argc, char **argv)
{
	static const struct option options[] = {
		LAB_OPTIONS,
		{ "against", required_argument, NULL, 'a' },
		{ "size", required_argument, NULL, 's' },
		{ "collective", required_argument, NULL, 'c' },
		{ "zeros", required_argument, NULL, 'z' },
		{ "warmup-time", required_argument, NULL, 'w' },
		{ "precision", required_argument, NULL, 'p' },
		{ "narrow", no_argument, NULL, 'n' },
		{ "hosts", required_argument, NULL, 'H' },
		{ "interface", required_argument, NULL, 'I' },
		{ "repeats", required_argument, NULL, 'r' },
		{ "quick", no_argument, NULL, 'q' },
		{ "json", no_argument, NULL, 'j' },
		{ "inside", no_argument, NULL, 'i' },
		CLI_LAST_OPTIONS,
	};
	bool inside = false, shaped = false;
	int option;

	for (int first = 1;
	     (option = cli_option(argc, argv, "+:", options, help)) >= 0;
	     first = optind) {
		if (option >= LAB_OPTION_FIRST) {
			lab_option_read(&comparison->lab, option, optarg);
			shaped = true;
			while (first < optind)
				command_add(lab, argv[first++], NULL);
		} else {
			read_option(comparison, option, optarg);
		}
		inside |= option == 'i';
	}
	cli_no_operands(argc, argv);
	if (comparison->hosts)
		use_real_hosts(comparison, shaped);
	finish_options(comparison);
	return inside;
}

static void run_each_side(const struct comparison *comparison,
			  struct series all[SIDES])
{
	const bool *runs = comparison->runs;
	bool peers = runs[SIDE_MPI] || runs[SIDE_GLOO];

	if (peers || runs[SIDE_NO_SWITCH])
		set_daemons(comparison, false, "stop");
	if (peers)
		set_daemons(comparison, true, "stop");
	for (enum side side = SIDE_MPI; side <= SIDE_GLOO; side++)
		if (runs[side])
			measure_peer(comparison, side, &all[side]);
	if (peers)
		set_daemons(comparison, true, "start");
	if (runs[SIDE_NO_SWITCH])
		measure_ina(comparison, &all[SIDE_NO_SWITCH]);
	if (peers || runs[SIDE_NO_SWITCH])
		set_daemons(comparison, false, "start");
	measure_ina(comparison, &all[SIDE_INA]);
}

/* The sides alternate, so that a machine whose speed drifts favours none. */
static void run_comparison(const struct comparison *comparison)
{
	static struct series all[SIDES];

	set_mpi_environment(comparison);
	for (unsigned int i = 0; i < comparison->repeats; i++)
		run_each_side(comparison, all);
	report(comparison, all);
}

int main(int argc, char **argv)
{
	static struct comparison comparison = {
		.runs = { [SIDE_MPI] = true, [SIDE_GLOO] = true }
	};
	static struct command lab;

	comparison.ina = ina_child_beside("../bin/ina");
	comparison.lab = lab_defaults;
	lab_option_read(&comparison.lab, LAB_OPTION_RANKS, DEFAULT_RANKS);
	lab_option_read(&comparison.lab, LAB_OPTION_RATE, DEFAULT_RATE);
	command_add(&lab, comparison.ina, "lab", "run", "--ranks",
		    DEFAULT_RANKS, "--rate", DEFAULT_RATE, NULL);

	if (read_options(&comparison, &lab, argc, argv) || comparison.hosts) {
		if (comparison.hosts || !strcmp(getenv("INA_RANK") ?: "", "0"))
			run_comparison(&comparison);
		return cli_finish(0);
	}
	command_add(&lab, "--", ina_child_beside("compare"), "--inside", NULL);
	for (int i = 1; i < argc; i++)
		command_add(&lab, argv[i], NULL);
	execv(*lab.argv, lab.argv);
	err(1, "cannot run %s", *lab.argv);
}
