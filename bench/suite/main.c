// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <util/macros.h>
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "suite.h"

static const char help[] =
	"Usage: suite [OPTION...] [GROUP[/CASE]...]\n"
	"\n"
	"Runs ina, Open MPI and Gloo in turn on each case's lab network, and checks the\n"
	"medians against their targets. Needs root and a quiet machine. The groups are\n"
	"links, ranks, unshaped, sizes, rates, networks, transport and guest, and without\n"
	"peers idle, growth, lanes, switch and arithmetic. The default is all. CASE may\n"
	"be a pattern such as 'loss-*', and also runs the cases it is compared with.\n"
	"If a case fails, the others still run, and the exit status is 1.\n"
	"\n"
	"  --repeats N     of each side (3)\n"
	"  --no-peers      run only ina\n"
	"  --quick         try only the peers' likeliest algorithms, with 2M if the\n"
	"                  case gives no size\n"
	"  --list          name the cases and their options, and run none\n"
	"  --plots FOLDER  draw the docs' plots there, if their groups run in full\n"
	"  --save FILE     write the JSON document there too, after every case\n"
	"  --json          print it, and the text on standard error\n";

/* The groups that run a program other than compare, and have no peer. */
static const struct other {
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
	json_t *document;
	json_t *results; /* the document's "cases" */
	json_t *failed; /* the names of the cases and groups that gave no result */
	bool no_peers, quick, list;
};

static bool chosen(const struct suite *suite, const char *group)
{
	for (char **name = suite->groups; *name; name++)
		if (!strcmp(*name, group))
			return true;
	return !*suite->groups;
}

static bool names(const char *operand, const struct suite_case *what)
{
	size_t length = strlen(what->group);

	return !strncmp(operand, what->group, length) &&
	       (!operand[length] ||
		(operand[length] == '/' &&
		 !fnmatch(operand + length + 1, what->name, 0)));
}

static bool is_case(const struct suite_case *what, const char *group,
		    const char *name)
{
	return name && !strcmp(what->group, group) && !strcmp(what->name, name);
}

static bool named(const struct suite *suite, const struct suite_case *what)
{
	for (char **operand = suite->groups; *operand; operand++)
		if (names(*operand, what))
			return true;
	return !*suite->groups;
}

/* Whether a case that the user named has a target relative to @what. */
static bool needed(const struct suite *suite, const struct suite_case *what)
{
	for (const struct suite_case *next = what; next->name; next++)
		for (int i = 0; i < VERSUS_MAX; i++)
			if (is_case(what, next->group,
				    next->targets.versus[i].name) &&
			    named(suite, next))
				return true;
	return false;
}

static void check_group(const char *name)
{
	for (const struct suite_case *next = suite_cases; next->name; next++)
		if (names(name, next))
			return;
	for (size_t i = 0; i < OTHERS; i++)
		if (!strcmp(others[i].group, name))
			return;
	cli_usage_error("unknown group or case '%s'; see --list", name);
}

/* Returns the program's report, or NULL if it fails. */
static json_t *run(const char *program, char *options)
{
	struct command command = {};

	command_add(&command, ina_child_beside(program), "--json", NULL);
	for (char *word; (word = strsep(&options, " "));)
		command_add(&command, *word ? word : NULL, NULL);
	return command_try_json(&command);
}

static void check_target(struct suite *suite, json_t *checks, const char *what,
			 double measured, double least)
{
	if (!least || !measured)
		return;
	json_array_append_new(checks,
			      json_pack("{ss sf sf sb}", "what", what,
					"measured", measured, "least", least,
					"met", measured >= least));
	fprintf(suite->text, "  %s %.3f of %.3g: %s", what, measured, least,
		measured >= least ? "met" : "MISSED");
}

static void check_versus(struct suite *suite, json_t *checks,
			 const struct suite_case *what, double gbps)
{
	const json_t *earlier;
	size_t index;

	for (int i = 0; i < VERSUS_MAX && what->targets.versus[i].name; i++) {
		const char *name = what->targets.versus[i].name;

		json_array_foreach(suite->results, index, earlier)
			if (!strcmp(text_of(earlier, "group"), what->group) &&
			    !strcmp(text_of(earlier, "name"), name))
				check_target(suite, checks,
					     must_format("rate over that of %s",
							 name),
					     gbps / number_of(json_object_get(
								      earlier,
								      "ina"),
							      "algbw_gbps"),
					     what->targets.versus[i].least);
	}
}

static void print_side(FILE *out, const json_t *side)
{
	fprintf(out,
		"    %-16s %10.3f ms %9.2f Mbit/s (%.2f to %.2f), %.3f ms of CPU",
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

static void report_case(struct suite *suite, const struct suite_case *what,
			json_t *result)
{
	const json_t *baselines = json_object_get(result, "baselines");
	const json_t *ina = json_object_get(result, "ina");
	double gbps = number_of(ina, "algbw_gbps");
	json_t *checks = json_array();

	fprintf(suite->text, "%s: %s", what->group, what->name);
	if (number_of(result, "ratio") && !what->targets.ratio)
		fprintf(suite->text, "  ratio %.3f",
			number_of(result, "ratio"));
	check_target(suite, checks, "ratio", number_of(result, "ratio"),
		     what->targets.ratio);
	check_target(suite, checks, "share of line rate",
		     gbps / number_of(result, "rate_gbps"), what->targets.line);
	check_versus(suite, checks, what, gbps);
	check_target(suite, checks, "Gloo's CPU time over ina's",
		     number_of(result, "gloo_cpu_ratio"),
		     what->targets.cpu_ratio);
	fputc('\n', suite->text);
	print_side(suite->text, ina);
	for (size_t i = 0; i < json_array_size(baselines); i++)
		print_side(suite->text, json_array_get(baselines, i));

	json_object_update_new(
		result, json_pack("{ss ss so}", "group", what->group, "name",
				  what->name, "targets", checks));
	json_array_append_new(suite->results, result);
}

/* Called after every case, so that an interrupted run keeps its results. */
static void save(const struct suite *suite)
{
	FILE *file;

	fflush(suite->text);
	if (!suite->save)
		return;
	file = cli_create(suite->save);
	json_dumpf(suite->document, file, JSON_INDENT(2));
	cli_close(file, suite->save);
}

static void note_failure(struct suite *suite, const char *name)
{
	fprintf(suite->text, "%s: FAILED\n", name);
	json_array_append_new(suite->failed, json_string(name));
	json_object_set(suite->document, "failed", suite->failed);
}

static bool run_case(struct suite *suite, const struct suite_case *what)
{
	bool alone = suite->no_peers || !named(suite, what);
	json_t *result =
		run("compare",
		    must_format("--repeats %s %s %s %s", suite->repeats,
				what->options, suite->quick ? "--quick" : "",
				alone ? "--against none" : ""));

	if (result)
		report_case(suite, what, result);
	else
		note_failure(suite,
			     must_format("%s/%s", what->group, what->name));
	save(suite);
	return result;
}

/* Runs the chosen cases of the group that begins at @first. Returns the next group. */
static const struct suite_case *run_group(struct suite *suite,
					  const struct suite_case *first)
{
	const struct suite_case *next = first;
	bool complete = true;

	for (; next->name && !strcmp(next->group, first->group); next++)
		if (named(suite, next) || needed(suite, next))
			complete &= run_case(suite, next);
	if (suite->plots && complete &&
	    !draw_plot(suite->plots, first->group, suite->results))
		note_failure(suite,
			     must_format("the plot of %s", first->group));
	return next;
}

static void run_other(struct suite *suite, const struct other *other)
{
	json_t *result = run(other->program, must_format("%s", other->operand));

	if (result) {
		fprintf(suite->text, "%s: ", other->group);
		json_dumpf(result, suite->text,
			   JSON_INDENT(2) | JSON_REAL_PRECISION(3));
		fputc('\n', suite->text);
		json_object_set_new(suite->document, other->group, result);
	} else {
		note_failure(suite, other->group);
	}
	save(suite);
}

static void read_options(struct suite *suite, int argc, char **argv)
{
	static const struct option options[] = {
		{ "repeats", required_argument, NULL, 'r' },
		{ "no-peers", no_argument, NULL, 'n' },
		{ "quick", no_argument, NULL, 'q' },
		{ "list", no_argument, NULL, 'l' },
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
		else if (option == 'j')
			suite->text = stderr;
		suite->no_peers |= option == 'n';
		suite->quick |= option == 'q';
		suite->list |= option == 'l';
	}
	suite->groups = argv + optind;
	for (char **name = suite->groups; *name; name++) {
		check_group(*name);
		if (strchr(*name, '/'))
			suite->plots = NULL;
	}
	if (suite->no_peers || suite->quick)
		suite->plots = NULL;
}

static int list_cases(const struct suite *suite)
{
	for (const struct suite_case *next = suite_cases; next->name; next++)
		if (named(suite, next) || needed(suite, next))
			printf("%s/%s\t%s\n", next->group, next->name,
			       next->options);
	return cli_finish(0);
}

int main(int argc, char **argv)
{
	static struct suite suite = { .repeats = "3" };
	size_t failures;

	suite.text = stdout;
	read_options(&suite, argc, argv);
	if (suite.list)
		return list_cases(&suite);
	suite.results = json_array();
	suite.failed = json_array();
	suite.document = json_pack("{so}", "cases", suite.results);
	save(&suite);
	fputs("Emulated links on one machine. Medians, with the slowest and fastest repeat.\n",
	      suite.text);
	for (const struct suite_case *next = suite_cases; next->name;)
		next = run_group(&suite, next);
	for (size_t i = 0; i < OTHERS; i++)
		if (chosen(&suite, others[i].group))
			run_other(&suite, &others[i]);
	save(&suite);
	failures = json_array_size(suite.failed);
	for (size_t i = 0; i < failures; i++)
		warnx("%s failed",
		      json_string_value(json_array_get(suite.failed, i)));
	if (suite.text == stderr)
		cli_print_json(suite.document);
	return cli_finish(!!failures);
}
