// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina doctor */
#include <string.h>

#include <plan/cluster/hostlist.h>
#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/operate/doctor/doctor.h>
#include <tools/operate/remote/measure.h>
#include <tools/operate/report.h>

#include "admin.h"

static const char help[] =
	"Usage: ina doctor [--config FILE] [--hosts LIST] [--measure] [--json]\n"
	"\n"
	"Checks this host or switch: kernel, module, inad and its config, XDP, firewall,\n"
	"whether joins and full-size data get through to each switch endpoint, and\n"
	"whether other hosts' configs agree. Gives a cure with each finding, and exits 1\n"
	"if something is broken. What is optional and absent is only a note. Changes\n"
	"nothing; sees most as root.\n"
	"\n"
	"  --config FILE  inad's config (the running inad's, or /etc/ina/inad.conf)\n"
	"  --hosts LIST   the other hosts (those that have joined this one's endpoints)\n"
	"  --measure      also send sums from all these hosts through each endpoint, at\n"
	"                 full speed, and say what each carries and what gain to expect\n"
	"  --seconds X    how long each round of that counts (0.5)\n"
	"  --json\n";

static void print_findings(json_t *report)
{
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(report, "findings"), i, each) {
		const char *level = text_at(each, "level");

		show_line("%-6s  %-9s  %s",
			  strcmp(level, "broken") ? level : "BROKEN",
			  text_at(each, "check"), text_at(each, "text"));
		if (*text_at(each, "cure"))
			show_line("%19scure: %s", "", text_at(each, "cure"));
	}
}

int doctor_main(int argc, char **argv)
{
	static const struct option table[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "hosts", required_argument, NULL, 'w' },
		{ "measure", no_argument, NULL, 'm' },
		{ "seconds", required_argument, NULL, 's' },
		CLI_JSON_OPTION,
		CLI_LAST_OPTIONS
	};
	bool json = false, measure = false, broken;
	struct doctor_options options = {};
	char error[PLAN_ERROR_BYTES];
	static struct hostlist hosts;
	json_t *report;
	int option;

	while ((option = cli_option(argc, argv, ":", table, help)) >= 0) {
		if (option == 'c')
			options.config_file = optarg;
		else if (option == 'w' &&
			 hostlist_expand(optarg, &hosts, error))
			cli_usage_error("--hosts: %s", error);
		else if (option == 'w')
			options.hosts = &hosts;
		else if (option == 's')
			options.measure_ms =
				1000 *
				cli_seconds("--seconds", optarg, 0.01, 10);
		measure |= option == 'm';
		json |= option == 'J';
	}
	cli_no_operands(argc, argv);
	if (options.hosts && !hosts.count)
		cli_usage_error("--hosts: the list is empty");
	if (options.measure_ms && !measure)
		cli_usage_error("--seconds needs --measure");
	if (measure && !options.measure_ms)
		options.measure_ms = INVENTORY_COUNT_MS;
	report = doctor_report(&options);
	broken = number_at(report, "broken");
	show_report(report, json, print_findings);
	return broken;
}
