// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina tune */
#include <errno.h>
#include <string.h>

#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/operate/local/jobs.h>
#include <tools/operate/local/settings.h>
#include <tools/operate/local/tune.h>
#include <tools/operate/report.h>

#include "admin.h"

static const char help[] =
	"Usage: ina tune [--job JOB] [--json] [NAME... | NAME=VALUE...]\n"
	"\n"
	"Lists the tunables with their ranges and meanings, prints those named, or sets\n"
	"them, which needs root. The module holds the defaults, for new flows of both\n"
	"owners, until it is unloaded. Without it, give each rank\n"
	"INA_TUNE=NAME=VALUE,... instead.\n"
	"\n"
	"  --job JOB  that job's flows on this host, of either owner, instead of the\n"
	"             defaults. libina's engine takes values but does not report them\n"
	"  --json     after setting, prints the values that were set\n";

static void print_table(json_t *report)
{
	json_t *each;
	size_t i;

	show_line("%-19s %8s %8s %-14s %s", "NAME", "VALUE", "DEFAULT", "RANGE",
		  "MEANING");
	json_array_foreach(json_object_get(report, "tunables"), i, each) {
		char range[48];

		snprintf(range, sizeof(range), "%lld-%lld",
			 number_at(each, "min"), number_at(each, "max"));
		show_line("%-19s %8lld %8lld %-14s %s", text_at(each, "name"),
			  number_at(each, "value"), number_at(each, "default"),
			  range, text_at(each, "meaning"));
	}
	if (!flag_at(report, "module"))
		show_line(
			"The module is not loaded: change a value with INA_TUNE=NAME=VALUE,... on each rank.");
}

static void print_values(json_t *report)
{
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(report, "tunables"), i, each)
		show_line("%s=%lld", text_at(each, "name"),
			  number_at(each, "value"));
}

static int get(const u32 *job, char **names, u32 count, bool json)
{
	char error[INA_ERROR_BYTES];
	json_t *report = tunables_report(job, names, count, error);

	if (!report)
		return show_failure(errno, error);
	show_report(report, json, count ? print_values : print_table);
	return 0;
}

static int set(const u32 *job, char **texts, u32 count, bool json)
{
	struct settings settings = {};
	char error[INA_ERROR_BYTES];
	int err = 0;

	for (u32 i = 0; i < count && !err; i++)
		err = settings_add_tunable(&settings, texts[i], error);
	if (!err)
		err = job ? job_set(*job, &settings, error) :
			    tunables_set_defaults(&settings, error);
	if (err)
		return show_failure(err, error);
	if (json)
		show_report(settings_report(&settings), true, print_values);
	return 0;
}

int tune_main(int argc, char **argv)
{
	static const struct option options[] = { { "job", required_argument,
						   NULL, 'j' },
						 CLI_JSON_OPTION,
						 CLI_LAST_OPTIONS };
	bool json = false, sets = false;
	u32 number, *job = NULL;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0) {
		if (option == 'j') {
			number = cli_number("--job", optarg, 0, UINT32_MAX);
			job = &number;
		} else {
			json = true;
		}
	}
	for (int i = optind; i < argc; i++)
		sets |= !!strchr(argv[i], '=');
	return (sets ? set : get)(job, argv + optind, argc - optind, json);
}
