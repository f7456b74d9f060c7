// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One rank of a float32 sum that checks itself, for tests on any network. */
#include <errno.h>
#include <getopt.h>
#include <util/text.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "values.h"

static const char usage[] =
	"usage: sum_rank [--count N] [--seed N] [--repeat N] [--priority N]\n"
	"                [--until FILE] [PATTERN]\n"
	"\n"
	"Sums float32 values as the rank that the environment names: those in the\n"
	"files PATTERN (raw, little-endian; %d stands for the rank), or else N seeded\n"
	"values like gradients (default 1000000). Prints one line of name=value.\n"
	"Exits 0 only if each value is within libina's bound of the float64 sum (that\n"
	"of fixed point if INA_FLOATS says so), and has the same bits in every repeat\n"
	"and on every rank.\n"
	"\n"
	"With --until it repeats until a rank sees FILE, and prints a line for each\n"
	"repeat: its start and end (ms since 1970) and what it added to the counters.\n";

struct options {
	const char *pattern, *until;
	u32 count, seed, repeat, priority;
};

struct run {
	struct ina_comm *comm;
	size_t count;
	float *mine, *sum, *first_sum;
	double longest_ms, total_ms;
	struct ina_counters counted;
	bool steady;
};

static void __attribute__((noreturn)) die(int status, const char *what,
					  const char *why)
{
	fprintf(stderr, "sum_rank: %s: %s\n", what, why);
	exit(status);
}

static void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	if (!memory)
		die(1, "calloc", strerror(errno));
	return memory;
}

static void parse(struct options *o, int argc, char **argv)
{
	static const struct option options[] = {
		{ "count", required_argument, NULL, 0 },
		{ "seed", required_argument, NULL, 0 },
		{ "repeat", required_argument, NULL, 0 },
		{ "priority", required_argument, NULL, 0 },
		{ "until", required_argument, NULL, 'u' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	u32 *numbers[] = { &o->count, &o->seed, &o->repeat, &o->priority };
	char error[INA_ERROR_BYTES];
	int key, i;

	while ((key = getopt_long(argc, argv, "h", options, &i)) != -1) {
		if (key == 'u') {
			o->until = optarg;
			continue;
		}
		if (key) {
			fputs(usage, key == 'h' ? stdout : stderr);
			exit(key == 'h' ? 0 : 2);
		}
		if (ina_parse_number(options[i].name, optarg,
				     numbers[i] == &o->repeat, UINT_MAX,
				     numbers[i], error))
			die(2, "bad option", error);
	}
	o->pattern = argv[optind];
	if (argc - optind > 1 || (o->pattern && !strstr(o->pattern, "%d")))
		die(2, o->pattern, "give one pattern, with %d for the rank");
}

static float *read_file(const char *pattern, int rank, size_t *count)
{
	const char *mark = strstr(pattern, "%d");
	char path[PATH_MAX];
	struct stat status;
	float *values;
	FILE *file;

	snprintf(path, sizeof(path), "%.*s%d%s", (int)(mark - pattern), pattern,
		 rank, mark + 2);
	file = fopen(path, "r");
	if (!file || fstat(fileno(file), &status))
		die(2, path, strerror(errno));
	*count = status.st_size / sizeof(float);
	values = allocate(*count, sizeof(float));
	if (status.st_size % sizeof(float) ||
	    fread(values, sizeof(float), *count, file) != *count)
		die(2, path, "not a file of float32 values");
	fclose(file);
	return values;
}

static float *input_of(const struct options *o, int rank, size_t *count)
{
	struct tensor t = { .type = INA_FLOAT32,
			    .count = o->count,
			    .flavor = GRADIENTS,
			    .seed = o->seed };
	float *values;

	if (o->pattern)
		return read_file(o->pattern, rank, count);
	*count = t.count;
	values = allocate(t.count, sizeof(float));
	tensor_fill(&t, rank, values);
	return values;
}

static double now_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void allreduce(struct run *run, const void *send, void *recv,
		      size_t count, enum ina_type type, enum ina_op op)
{
	if (ina_allreduce(run->comm, send, recv, count, type, op))
		die(1, "ina_allreduce", ina_last_error(run->comm));
}

static void get_info(struct run *run, struct ina_info *info)
{
	if (ina_get_info(run->comm, info, sizeof(*info)))
		die(1, "ina_get_info", ina_last_error(run->comm));
}

#define PRINT_GROWTH(name, text) \
	printf(" " #name "=%llu", info.counters.name - run->counted.name);

static void print_repeat(struct run *run, double ms)
{
	double end = now_ms(CLOCK_REALTIME);
	struct ina_info info;

	get_info(run, &info);
	printf("rank=%d began=%.0f ended=%.0f endpoints_up=%d", info.rank,
	       end - ms, end, __builtin_popcount(info.endpoints_up));
	INA_COUNTERS(PRINT_GROWTH)
	putchar('\n');
	fflush(stdout);
	run->counted = info.counters;
}

static bool any_rank_sees(struct run *run, const char *path)
{
	s32 seen = !access(path, F_OK);

	allreduce(run, &seen, &seen, 1, INA_INT32, INA_MAX);
	return seen;
}

static void repeat_sum(struct run *run, const struct options *o)
{
	size_t bytes = run->count * sizeof(float);
	bool done = false;

	run->steady = true;
	/* A rank that is slow to make its input is not part of the time. */
	allreduce(run, NULL, NULL, 0, INA_INT32, INA_SUM);
	for (u32 i = 0; !done; i++) {
		float *sum = i ? run->sum : run->first_sum;
		double ms;

		memset(sum, 0xff, bytes);
		ms = now_ms(CLOCK_MONOTONIC);
		allreduce(run, run->mine, sum, run->count, INA_FLOAT32,
			  INA_SUM);
		done = o->until ? any_rank_sees(run, o->until) :
				  i + 1 == o->repeat;
		ms = now_ms(CLOCK_MONOTONIC) - ms;
		run->longest_ms = fmax(run->longest_ms, ms);
		run->total_ms += ms;
		run->steady &= !memcmp(sum, run->first_sum, bytes);
		if (o->until)
			print_repeat(run, ms);
	}
}

static bool all_ranks_have(struct run *run, u64 hash)
{
	u64 most[2] = { hash, ~hash };

	allreduce(run, most, most, 2, INA_INT64, INA_MAX);
	return most[0] == ~most[1];
}

/* Returns the relative L2 error, and counts the values beyond the bound. */
static double compare(const struct options *o, const struct run *run, int ranks,
		      size_t *wrong)
{
	float *largest = allocate(run->count / 256, sizeof(float));
	double *exact = allocate(run->count, sizeof(double));
	double *magnitudes = allocate(run->count, sizeof(double));
	bool fixed = !strcmp(ina_getenv("INA_FLOATS") ?: "", "fixed");
	double error = 0, norm = 0;

	for (int rank = 0; rank < ranks; rank++) {
		size_t count;
		float *values = input_of(o, rank, &count);

		if (count != run->count)
			die(2, o->pattern, "the files differ in length");
		for (size_t i = 0; i < count; i++) {
			exact[i] += values[i];
			magnitudes[i] += fabsf(values[i]);
			if (fabsf(values[i]) > largest[i / 256])
				largest[i / 256] = fabsf(values[i]);
		}
		free(values);
	}
	for (size_t i = 0; i < run->count; i++) {
		double got = run->first_sum[i], off = fabs(got - exact[i]);
		double bound = 0x1p-24 * ranks * magnitudes[i];

		if (fixed)
			bound = 0x1p-30 * ranks * ranks * largest[i / 256] +
				0x1p-24 * fabs(got);
		*wrong += !(off <= bound);
		error += off * off;
		norm += exact[i] * exact[i];
	}
	free(largest);
	free(exact);
	free(magnitudes);
	return error == 0 ? 0 : sqrt(error / norm);
}

#define PRINT_COUNTER(name, text) printf(" " #name "=%llu", info->counters.name);

static void print_info(const struct ina_info *info)
{
	printf(" module=%d", !!(info->flags & INA_INFO_MODULE));
	printf(" fast_path=%d endpoints=%u endpoints_up=%d payload_bytes=%u",
	       !!(info->flags & INA_INFO_FAST_PATH), info->endpoints,
	       __builtin_popcount(info->endpoints_up), info->payload_bytes);
	printf(" link_window=%u", info->link_window);
	INA_COUNTERS(PRINT_COUNTER)
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct options o = { .count = 1000000, .repeat = 1 };
	struct ina_info info;
	struct run run = {};
	size_t wrong = 0;
	int rank, ranks;
	double error;
	bool same;
	u64 hash;

	parse(&o, argc, argv);
	if (ina_init(&run.comm))
		die(1, "ina_init", ina_last_error(NULL));
	if (ina_set_priority(run.comm, o.priority))
		die(2, "bad option", ina_last_error(run.comm));
	rank = ina_rank(run.comm);
	ranks = ina_size(run.comm);
	run.mine = input_of(&o, rank, &run.count);
	run.sum = allocate(run.count, sizeof(float));
	run.first_sum = allocate(run.count, sizeof(float));

	repeat_sum(&run, &o);
	get_info(&run, &info);
	hash = hash_bytes(run.first_sum, run.count * sizeof(float));
	same = all_ranks_have(&run, hash) && run.steady;
	ina_destroy(run.comm);

	error = compare(&o, &run, ranks, &wrong);
	printf("rank=%d count=%zu error=%.3e wrong=%zu hash=%016llx same=%d longest_ms=%.0f total_ms=%.0f",
	       rank, run.count, error, wrong, hash, same, ceil(run.longest_ms),
	       ceil(run.total_ms));
	print_info(&info);
	free(run.mine);
	free(run.sum);
	free(run.first_sum);
	return wrong || !same;
}
