// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <getopt.h>
#include <stdlib.h>

#include "experiments.h"

static const struct {
	const char *name;
	void (*run)(const struct options *options);
} experiments[] = {
	{ "straggler", straggler }, { "preemption", preemption },
	{ "grid", grid },	    { "overload", overload },
	{ "fairness", fairness },   { "ranks", ranks },
	{ "scale", scale },
};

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
			use_floats();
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
