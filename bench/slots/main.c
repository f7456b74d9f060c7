// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "slots.h"

static const struct {
	const char *name;
	void (*run)(const struct options *options);
} experiments[] = {
	{ "straggler", straggler }, { "preemption", preemption },
	{ "grid", grid },	    { "overload", overload },
	{ "fairness", fairness },   { "ranks", ranks },
	{ "scale", scale },
};

static bool floats;

void spread_add(struct spread *spread, double value)
{
	spread->least = spread->count ? fmin(spread->least, value) : value;
	spread->most = spread->count ? fmax(spread->most, value) : value;
	spread->sum += value;
	spread->count++;
}

double spread_mean(const struct spread *spread)
{
	return spread->sum / spread->count;
}

void spread_print(const struct spread *spread, int digits)
{
	printf(" %.*f (%.*f–%.*f) |", digits, spread_mean(spread), digits,
	       spread->least, digits, spread->most);
}

const struct study_result *run(struct study *study, enum study_policy policy,
			       u64 seed)
{
	static struct study_result *result;
	char error[STUDY_ERROR_BYTES];

	free(result);
	study->policy = policy;
	study->seed = seed;
	study->floats = floats;
	result = study_run(study, NULL, NULL, error);
	if (!result) {
		fprintf(stderr, "slots: policy %s, seed %llu: %s\n",
			study_policies[policy].name, seed, error);
		exit(1);
	}
	return result;
}

void save_plot(const struct options *options, const char *name,
	       const struct svg_plot *plot)
{
	char path[PATH_MAX];
	int err;

	if (!options->plots)
		return;
	snprintf(path, sizeof(path), "%s/sharing-%s.svg", options->plots, name);
	err = svg_save(path, plot);
	if (err) {
		fprintf(stderr, "slots: cannot write %s: %s\n", path,
			strerror(-err));
		exit(1);
	}
}

const char *set_reducers(struct study *study, u32 reducers)
{
	for (u32 i = 0; i < study->jobs; i++)
		study->job[i].reducers = reducers;
	return reducers ? "dedicated" : "ranks";
}

static int usage(FILE *out, int status)
{
	fputs("usage: slots [--seeds N] [--floats] [--plots FOLDER] [EXPERIMENT...]\n"
	      "Simulates jobs that share a switch, over 1 to 1000 seeds (default 10).\n"
	      "Gradients travel as integers, or with --floats as float32.\n"
	      "Experiments (default: all):",
	      out);
	for (u32 i = 0; i < ARRAY_SIZE(experiments); i++)
		fprintf(out, " %s", experiments[i].name);
	fputc('\n', out);
	return status;
}

static u32 experiment_named(const char *name)
{
	for (u32 i = 0; i < ARRAY_SIZE(experiments); i++)
		if (!strcmp(experiments[i].name, name))
			return 1 << i;
	fprintf(stderr, "slots: there is no experiment \"%s\"\n", name);
	exit(usage(stderr, 2));
}

static u32 parse_seeds(const char *text)
{
	char *end;
	unsigned long seeds = strtoul(text, &end, 10);

	if (*end || seeds < 1 || seeds > 1000)
		exit(usage(stderr, 2));
	return seeds;
}

int main(int argc, char **argv)
{
	static const struct option flags[] = {
		{ "seeds", required_argument, NULL, 's' },
		{ "plots", required_argument, NULL, 'p' },
		{ "floats", no_argument, NULL, 'f' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct options options = { .seeds = 10 };
	u32 chosen = 0;
	int flag;

	while ((flag = getopt_long(argc, argv, "h", flags, NULL)) != -1) {
		if (flag == 's')
			options.seeds = parse_seeds(optarg);
		else if (flag == 'f')
			floats = true;
		else if (flag == 'p')
			options.plots = optarg;
		else
			return flag == 'h' ? usage(stdout, 0) :
					     usage(stderr, 2);
	}
	while (optind < argc)
		chosen |= experiment_named(argv[optind++]);
	setlinebuf(stdout);
	for (u32 i = 0; i < ARRAY_SIZE(experiments); i++) {
		if (chosen && !(chosen >> i & 1))
			continue;
		printf("### %s\n\n", experiments[i].name);
		experiments[i].run(&options);
		putchar('\n');
	}
	return 0;
}
