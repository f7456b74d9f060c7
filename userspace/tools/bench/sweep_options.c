// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The options of ina bench, which are those of nccl-tests. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tools/console/args.h"
#include "sweep.h"

#define DEFAULT_BYTES (32 << 20)
#define UNSET UINT64_MAX
#define COUNT_MAX 1000000000

static const char help[] =
	"Usage: ina bench [OPTION...]\n"
	"\n"
	"Measures a collective as one rank of a job; run it on every rank. Rank 0 prints\n"
	"the slowest rank's mean time. Fails if a value is wrong.\n"
	"\n"
	"  -b, --minbytes SIZE     the first size, such as 64K (32M)\n"
	"  -e, --maxbytes SIZE     the last size (32M)\n"
	"  -i, --stepbytes SIZE    add this to the size (1M)\n"
	"  -f, --stepfactor N      multiply the size by this instead\n"
	"  -n, --iters N           timed calls for each size (20)\n"
	"  -w, --warmup_iters N    calls before those (5)\n"
	"      --warmup-time TIME  and more of them, for up to 10s in all (0)\n"
	"  -d, --datatype TYPE     int32, int64, half, bfloat16, float, double or all;\n"
	"                          also float16, float32, float64 (float)\n"
	"  -o, --op OP             sum, min, max, avg or all (sum)\n"
	"  -c, --check 0|1         check the last call's result (1)\n"
	"      --collective NAME   allreduce, or with rank 0 as the root broadcast or\n"
	"                          reduce (allreduce)\n"
	"      --zeros PERCENT     of the values are zero, in runs of 64K at the same\n"
	"                          places on all ranks (0%)\n"
	"      --precision BITS    of a float on the wire: 16, 32 or 64; fewer are lossy,\n"
	"                          and checked against their bound (INA_PRECISION)\n"
	"      --priority N        for slots, from 1 to 255 (0: the default)\n"
	"      --json              one JSON document instead of the table\n";

static unsigned int bit_or_all(unsigned int choice, unsigned int count)
{
	return choice == count ? (1 << count) - 1 : 1 << choice;
}

static unsigned int read_types(const char *text)
{
	const char *names[BENCH_TYPES + 2] = { [BENCH_TYPES] = "all" };

	for (unsigned int type = 0; type < BENCH_TYPES; type++) {
		if (!strcmp(text, bench_types[type].alias))
			return 1 << type;
		names[type] = bench_types[type].name;
	}
	return bit_or_all(cli_choice("-d", text, names), BENCH_TYPES);
}

static unsigned int read_precision(const char *name, const char *text)
{
	static const char *const bits[] = { "16", "32", "64", NULL };

	return 16 << cli_choice(name, text, bits);
}

static void read_option(struct sweep *sweep, int option, const char *text)
{
	switch (option) {
	case 'b':
		sweep->min_bytes = cli_bytes("-b", text, SWEEP_BYTES_MAX);
		break;
	case 'e':
		sweep->max_bytes = cli_bytes("-e", text, SWEEP_BYTES_MAX);
		break;
	case 'i':
		sweep->step_bytes = cli_bytes("-i", text, SWEEP_BYTES_MAX);
		break;
	case 'f':
		sweep->step_factor = cli_number("-f", text, 1, 1 << 20);
		break;
	case 'n':
		sweep->method.iterations = cli_number("-n", text, 1, COUNT_MAX);
		break;
	case 'w':
		sweep->method.warmups = cli_number("-w", text, 0, COUNT_MAX);
		break;
	case 'd':
		sweep->types = read_types(text);
		break;
	case 'o':
		sweep->ops = bit_or_all(cli_choice("-o", text, sweep_op_names),
					BENCH_OPS);
		break;
	case 'c':
		sweep->method.check = cli_number("-c", text, 0, 1);
		break;
	case 'C':
		sweep->method.collective = cli_choice("--collective", text,
						      bench_collective_names);
		break;
	case 'W':
		sweep->method.warmup_ns = cli_duration("--warmup-time", text);
		break;
	case 'z':
		sweep->method.zeros = cli_share("--zeros", text);
		break;
	case 'P':
		sweep->precision = read_precision("--precision", text);
		break;
	case 'p':
		sweep->priority = cli_number("--priority", text, 0, UINT8_MAX);
		break;
	default:
		sweep->json = true;
	}
}

void sweep_read_options(struct sweep *sweep, int argc, char **argv)
{
	static const struct option options[] = {
		{ "minbytes", required_argument, NULL, 'b' },
		{ "maxbytes", required_argument, NULL, 'e' },
		{ "stepbytes", required_argument, NULL, 'i' },
		{ "stepfactor", required_argument, NULL, 'f' },
		{ "iters", required_argument, NULL, 'n' },
		{ "warmup_iters", required_argument, NULL, 'w' },
		{ "datatype", required_argument, NULL, 'd' },
		{ "op", required_argument, NULL, 'o' },
		{ "check", required_argument, NULL, 'c' },
		{ "collective", required_argument, NULL, 'C' },
		{ "warmup-time", required_argument, NULL, 'W' },
		{ "zeros", required_argument, NULL, 'z' },
		{ "precision", required_argument, NULL, 'P' },
		{ "priority", required_argument, NULL, 'p' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	const char *precision = getenv("INA_PRECISION");
	int option;

	*sweep = (struct sweep){
		.min_bytes = UNSET,
		.max_bytes = UNSET,
		.step_bytes = 1 << 20,
		.step_factor = 1,
		.types = 1 << INA_FLOAT32,
		.ops = 1 << INA_SUM,
		.method = { .iterations = 20, .warmups = 5, .check = true },
	};
	while ((option = cli_option(argc, argv, ":b:e:i:f:n:w:d:o:c:", options,
				    help)) >= 0)
		read_option(sweep, option, optarg);
	cli_no_operands(argc, argv);

	if (!sweep->precision && precision && *precision)
		sweep->precision = read_precision("INA_PRECISION", precision);
	if (sweep->min_bytes == UNSET)
		sweep->min_bytes = MIN(sweep->max_bytes, DEFAULT_BYTES);
	if (sweep->max_bytes == UNSET)
		sweep->max_bytes = MAX(sweep->min_bytes, DEFAULT_BYTES);
	if (sweep->min_bytes > sweep->max_bytes)
		cli_usage_error("-b must not be more than -e");
	if (sweep->step_factor == 1 && !sweep->step_bytes)
		cli_usage_error("-i must be more than 0");
}
