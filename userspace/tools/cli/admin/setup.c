// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina setup */
#include <errno.h>

#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/operate/report.h>
#include <tools/operate/setup.h>

#include "admin.h"

static const char help[] =
	"Usage: ina setup --key FILE --endpoint HOST... [--capacity X] [OPTION...]\n"
	"\n"
	"Installs the cluster key, writes inad.conf, and enables and restarts inad.\n"
	"Run it as root, with the same options on every host and every endpoint.\n"
	"\n"
	"      --key FILE       the cluster key to copy; - reads standard input\n"
	"      --endpoint HOST  an address, or a name for any number; may be repeated\n"
	"      --capacity X     each endpoint's link, in host links; leave it out only\n"
	"                       for an endpoint in the forwarding path\n"
	"      --replace        replace another key or config, and keep it as FILE.old\n"
	"      --folder DIR     where the service has its config; default /etc/ina\n"
	"      --json           print inad's status as JSON\n";

static void print_status(json_t *status)
{
	json_t *each;
	size_t i;

	show_line("inad is running");
	json_array_foreach(json_object_get(status, "endpoints"), i, each)
		show_line("endpoint %s", text_at(each, "address"));
	json_array_foreach(json_object_get(status, "names"), i, each)
		if (*text_at(each, "reason"))
			show_line("cannot resolve %s: %s; inad keeps trying",
				  text_at(each, "name"),
				  text_at(each, "reason"));
}

static void take_option(struct setup *setup, int option)
{
	if (option == 'k')
		setup->key_file = optarg;
	else if (option == 'c')
		setup->capacity = optarg;
	else if (option == 'f')
		setup->folder = optarg;
	else if (option == 'r')
		setup->replace = true;
	else if (setup->endpoints < INA_ENDPOINTS_MAX)
		setup->endpoint[setup->endpoints++] = optarg;
	else
		cli_usage_error("give at most %d endpoints", INA_ENDPOINTS_MAX);
}

int setup_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "key", required_argument, NULL, 'k' },
		{ "endpoint", required_argument, NULL, 'e' },
		{ "capacity", required_argument, NULL, 'c' },
		{ "replace", no_argument, NULL, 'r' },
		{ "folder", required_argument, NULL, 'f' },
		CLI_JSON_OPTION,
		CLI_LAST_OPTIONS,
	};
	struct setup setup = { .folder = "/etc/ina" };
	char error[INA_ERROR_BYTES];
	bool json = false;
	json_t *status;
	int option, err;

	while ((option = cli_option(argc, argv, ":", options, help)) >= 0) {
		if (option == 'J')
			json = true;
		else
			take_option(&setup, option);
	}
	cli_no_operands(argc, argv);
	if (!setup.key_file || !setup.endpoints)
		cli_usage_error("give --key and --endpoint");
	err = setup_write(&setup, error);
	if (err)
		return show_failure(err, error);
	status = setup_start(error);
	if (!status)
		return show_failure(-EIO, error);
	show_report(status, json, print_status);
	return 0;
}
