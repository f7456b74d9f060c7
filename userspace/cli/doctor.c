// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina doctor */
#include "commands.h"
#include "show.h"

static const char help[] =
	"Usage: ina doctor [--config FILE] [--json]\n"
	"\n"
	"Checks this host or switch: kernel, module, inad and its config, XDP, firewall,\n"
	"and whether joins and full-size data get through to each switch endpoint. Gives\n"
	"a cure with each finding, and exits 1 if something is broken. What is optional\n"
	"and absent is only a note. Changes nothing; sees most as root.\n"
	"\n"
	"  --config FILE  inad's config (the running inad's, or /etc/ina/inad.conf)\n"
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
	static const struct option options[] = { { "config", required_argument,
						   NULL, 'c' },
						 CLI_JSON_OPTION,
						 CLI_LAST_OPTIONS };
	const char *config = NULL;
	bool json = false, broken;
	json_t *report;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0) {
		if (option == 'c')
			config = optarg;
		else
			json = true;
	}
	cli_no_operands(argc, argv);
	report = doctor_report(config);
	broken = number_at(report, "broken");
	show_report(report, json, print_findings);
	return broken;
}
