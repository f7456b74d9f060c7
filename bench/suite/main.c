// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <cli/args.h>
#include <cli/print.h>
#include <common/macros.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

static const char help[] =
	"Usage: suite [OPTION...] [GROUP...]\n"
	"\n"
	"Runs ina, Open MPI and Gloo in turn on each case's lab network, and holds the\n"
	"medians against their targets. Needs root and a quiet machine. The groups are\n"
	"links, ranks, unshaped, sizes, rates, networks and guest, and without\n"
	"peers idle, growth, lanes, switch and arithmetic. The default is all.\n"
	"\n"
	"  --repeats N     of each side (3)\n"
	"  --plots FOLDER  draw the docs' plots there\n"
	"  --save FILE     keep the JSON document there too\n"
	"  --json          print it, and the text on standard error\n";

/* Benchmarks of their own, with no peer on a network. */
static const struct {
	const char *group, *program, *operand;
} others[] = {
	{ "idle", "alone", "idle" },	    { "growth", "alone", "growth" },
	{ "lanes", "alone", "lanes" },	    { "switch", "switch", "" },
	{ "arithmetic", "arithmetic", "" },
};

#define OTHERS ARRAY_SIZE(others)

struct suite {
	char **groups; /* ends with NULL; empty: all */
	const char *repeats, *plots, *save;
	FILE *text;
	json_t *results;
	double lossless_gbps;
};

static bool chosen(const struct suite *suite, const char *group)
{
	for (char **name = suite->groups; *name; name++)
		if (!strcmp(*name, group))
			return true;
	return !*suite->groups;
}

static void check_group(const char *name)
{
	for (const struct suite_case *next = suite_cases; next->name; next++)
		if (!strcmp(next->group, name))
			return;
	for (size_t i = 0; i < OTHERS; i++)
		if (!strcmp(others[i].group, name))
			return;
	cli_usage_error("unknown group '%s'", name);
}

static json_t *run(const char *program, char *options)
{
	struct command command = {};

	command_add(&command, command_beside(program), "--json", NULL);
	for (char *word; (word = strsep(&options, " "));)
		command_add(&command, *word ? word : NULL, NULL);
	return command_json(&command, program);
}

static void judge(struct suite *suite, json_t *verdicts, const char *what,
		  double measured, double least)
{
	if (!least || !measured)
		return;
	json_array_append_new(verdicts,
			      json_pack("{ss sf sf sb}", "what", what,
					"measured", measured, "least", least,
					"met", measured >= least));
	fprintf(suite->text, "  %s %.3f of %.3g: %s", what, measured, least,
		measured >= least ? "met" : "MISSED");
}

static void print_side(FILE *out, const json_t *side)
{
	fprintf(out,
		"    %-16s %10.3f ms %9.1f Mbit/s (%.1f to %.1f), %.3f ms of CPU",
		text_of(side, "library"), number_of(side, "time_us") / 1e3,
		1e3 * number_of(side, "algbw_gbps"),
		1e3 * number_of(side, "algbw_gbps_min"),
		1e3 * number_of(side, "algbw_gbps_max"),
		number_of(side, "cpu_us") / 1e3);
	if (text_of(side, "algorithm"))
		fprintf(out, "  %s\n", text_of(side, "algorithm"));
	else
		fprintf(out, "  %.1f MiB of memory\n",
			number_of(side, "memory_mib"));
}

static void run_case(struct suite *suite, const struct suite_case *what)
{
	json_t *result =
		run("compare", must_format("--repeats %s %s", suite->repeats,
					   what->options));
	const json_t *baselines = json_object_get(result, "baselines");
	const json_t *ina = json_object_get(result, "ina");
	double gbps = number_of(ina, "algbw_gbps");
	json_t *verdicts = json_array();

	if (what == suite_cases)
		suite->lossless_gbps = gbps;
	fprintf(suite->text, "%s: %s", what->group, what->name);
	if (number_of(result, "ratio") && !what->targets.ratio)
		fprintf(suite->text, "  ratio %.3f",
			number_of(result, "ratio"));
	judge(suite, verdicts, "ratio", number_of(result, "ratio"),
	      what->targets.ratio);
	judge(suite, verdicts, "share of line rate",
	      gbps / number_of(result, "rate_gbps"), what->targets.line);
	judge(suite, verdicts, "share of lossless rate",
	      gbps / suite->lossless_gbps, what->targets.lossless);
	judge(suite, verdicts, "Gloo's CPU time over ina's",
	      number_of(result, "gloo_cpu_ratio"), what->targets.thrift);
	fputc('\n', suite->text);
	print_side(suite->text, ina);
	for (size_t i = 0; i < json_array_size(baselines); i++)
		print_side(suite->text, json_array_get(baselines, i));
	fflush(suite->text);

	json_object_update_new(
		result, json_pack("{ss ss so}", "group", what->group, "name",
				  what->name, "targets", verdicts));
	json_array_append_new(suite->results, result);
}

static void read_options(struct suite *suite, int argc, char **argv)
{
	static const struct option options[] = {
		{ "repeats", required_argument, NULL, 'r' },
		{ "plots", required_argument, NULL, 'p' },
		{ "save", required_argument, NULL, 's' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0) {
		if (option == 'r')
			suite->repeats = must_format(
				"%d",
				(int)cli_number("--repeats", optarg, 1, 99));
		else if (option == 'p')
			suite->plots = optarg;
		else if (option == 's')
			suite->save = optarg;
		else
			suite->text = stderr;
	}
	suite->groups = argv + optind;
	for (char **name = suite->groups; *name; name++)
		check_group(*name);
}

int main(int argc, char **argv)
{
	static struct suite suite = { .repeats = "3" };
	json_t *document;
	FILE *saved;

	suite.text = stdout;
	read_options(&suite, argc, argv);
	saved = suite.save ? cli_create(suite.save) : NULL;
	suite.results = json_array();
	document = json_pack("{so}", "cases", suite.results);
	fputs("Emulated links on one machine. Medians, with the slowest and fastest repeat.\n",
	      suite.text);
	for (const struct suite_case *next = suite_cases; next->name; next++)
		if (chosen(&suite, next->group))
			run_case(&suite, next);
	for (size_t i = 0; i < OTHERS; i++) {
		json_t *result;

		if (!chosen(&suite, others[i].group))
			continue;
		result = run(others[i].program,
			     must_format("%s", others[i].operand));
		fprintf(suite.text, "%s: ", others[i].group);
		json_dumpf(result, suite.text,
			   JSON_INDENT(2) | JSON_REAL_PRECISION(3));
		fputc('\n', suite.text);
		json_object_set_new(document, others[i].group, result);
	}
	if (suite.plots)
		draw_plots(suite.plots, suite.results);
	if (saved) {
		json_dumpf(document, saved, JSON_INDENT(2));
		cli_close(saved, suite.save);
	}
	if (suite.text == stderr)
		cli_print_json(document);
	return cli_finish(0);
}
