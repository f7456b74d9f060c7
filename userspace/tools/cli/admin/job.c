// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina job */
#include <errno.h>
#include <string.h>

#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/operate/local/jobs.h>
#include <tools/operate/local/module.h>
#include <tools/operate/local/settings.h>
#include <tools/operate/local/tenancy.h>

#include "admin.h"
#include "job_print.h"

static const char list_help[] =
	"Usage: ina job list [--json]\n"
	"\n"
	"Lists this host's flows and the jobs that an administrator made. Root sees\n"
	"all users'. Flows of libina's engine show only while inad runs. This is\n"
	"also what plain 'ina job' does.\n";

static const char show_help[] =
	"Usage: ina job show JOB [--json]\n"
	"\n"
	"Shows a job's flows on this host: their endpoints, windows and counters, and\n"
	"why one has no fast path or no switch.\n";

static const char new_help[] =
	"Usage: ina job new JOB --size N --root ADDRESS[:PORT] --user USER\n"
	"                   --key-file FILE [--mtu BYTES] [--json]\n"
	"\n"
	"Makes a job that USER's AF_INA sockets join by its number alone, and that no\n"
	"other user can. Run it on each of the job's hosts. Needs root and the module.\n"
	"\n"
	"  --size N         ranks, 1 to 256\n"
	"  --root ADDRESS   rank 0's; without a port, JOB picks one\n"
	"  --user USER      a name or a number\n"
	"  --key-file FILE  the job's key, up to 32 bytes; - is standard input\n"
	"  --mtu BYTES      an upper bound on IP packets (the route's)\n"
	"  --json           print the job, as 'ina job show' does\n";

static const char set_help[] =
	"Usage: ina job set JOB [--endpoint ENDPOINT]... [--json] [NAME=VALUE...]\n"
	"       ina job set JOB [--user USER] [--reset] [--weight W] [--quota SLOTS]\n"
	"                       [--priority-max P] [--json]\n"
	"\n"
	"Changes the job's flows on this host, and for an administrator's job also\n"
	"later ones. 'ina tune' lists the names. Needs root.\n"
	"\n"
	"  --endpoint ADDRESS[:PORT][,capacity=X]\n"
	"                   replaces the endpoints of the module's flows; up to 16, or\n"
	"                   none. X is a one-armed endpoint's rate, in host links\n"
	"  --json           print the job, as 'ina job show' does; where it has no\n"
	"                   flow, what 'ina job list' does\n"
	"\n"
	"The second form sets the job's tenancy, on a host or, finally, on a switch. It\n"
	"also holds for later flows, until inad restarts.\n"
	"\n"
	"  --user USER      whose job it is; needed unless 'ina job new' made it\n"
	"  --weight W       its claim to contended slots, 1 to 10000 (100)\n"
	"  --quota SLOTS    the most that it may hold at one switch (0: no limit)\n"
	"  --priority-max P its highest priority, 0 to 255 (255)\n"
	"  --reset          first forget what was set this way before\n";

static const char del_help[] =
	"Usage: ina job del JOB [--json]\n"
	"\n"
	"Forgets an administrator's job. Its flows carry on. Needs root.\n"
	"\n"
	"  --json           print what is left, as 'ina job list' does\n";

static bool read_json_option(int argc, char **argv, const char *help)
{
	static const struct option options[] = { CLI_JSON_OPTION,
						 CLI_LAST_OPTIONS };
	bool json = false;

	while (cli_option(argc, argv, ":", options, help) >= 0)
		json = true;
	return json;
}

static u32 read_number(int argc, char **argv)
{
	if (optind == argc)
		cli_usage_error("the job's number is missing");
	return cli_number("the job", argv[optind++], 0, UINT32_MAX);
}

static int report(const u32 *job, bool json)
{
	char error[INA_ERROR_BYTES];
	json_t *jobs = jobs_report(job, error);

	if (!jobs)
		return show_failure(errno, error);
	show_report(jobs, json, job ? job_print_details : job_print_list);
	return 0;
}

static int list_main(int argc, char **argv)
{
	bool json = read_json_option(argc, argv, list_help);

	cli_no_operands(argc, argv);
	return report(NULL, json);
}

static int show_main(int argc, char **argv)
{
	bool json = read_json_option(argc, argv, show_help);
	u32 number = read_number(argc, argv);

	cli_no_operands(argc, argv);
	return report(&number, json);
}

static u32 read_user(const char *text)
{
	char error[INA_ERROR_BYTES];
	u32 uid;

	if (tenancy_read_user(text, &uid, error))
		cli_usage_error("%s", error);
	return uid;
}

static int new_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "size", required_argument, NULL, 's' },
		{ "root", required_argument, NULL, 'r' },
		{ "user", required_argument, NULL, 'u' },
		{ "key-file", required_argument, NULL, 'k' },
		{ "mtu", required_argument, NULL, 'm' },
		CLI_JSON_OPTION,
		CLI_LAST_OPTIONS
	};
	const char *root = NULL, *user = NULL, *key_file = NULL;
	char error[INA_ERROR_BYTES];
	struct ina_job job = {};
	bool json = false;
	int option, err;
	u32 number, uid;

	while ((option = cli_option(argc, argv, ":", options, new_help)) >= 0) {
		if (option == 's')
			job.size =
				cli_number("--size", optarg, 1, INA_RANKS_MAX);
		else if (option == 'm')
			job.mtu = cli_number("--mtu", optarg, 576, UINT16_MAX);
		else if (option == 'r')
			root = optarg;
		else if (option == 'u')
			user = optarg;
		else if (option == 'k')
			key_file = optarg;
		else
			json = true;
	}
	number = read_number(argc, argv);
	cli_no_operands(argc, argv);
	if (!job.size || !root || !user || !key_file)
		cli_usage_error(
			"a job needs --size, --root, --user and --key-file");
	uid = read_user(user);
	err = address_read(root, &job.root, error);
	err = err ?: key_read(key_file, job.key, error);
	err = err ?: job_new(number, &job, uid, error);
	if (err)
		return show_failure(err, error);
	return json ? report(&number, true) : 0;
}

static int read_set_option(int option, struct settings *settings,
			   struct tenancy_change *change, char *error)
{
	switch (option) {
	case 'e':
		return settings_add_endpoint(settings, optarg, error);
	case 'w':
		return tenancy_read(&change->tenancy, "weight", optarg, error);
	case 'q':
		return tenancy_read(&change->tenancy, "quota", optarg, error);
	case 'p':
		return tenancy_read(&change->tenancy, "priority_max", optarg,
				    error);
	case 'u':
		change->has_uid = true;
		change->uid = read_user(optarg);
		return 0;
	default:
		change->reset = true;
		return 0;
	}
}

/* A tenancy can be set where the job has no flow, as on a switch. */
static int report_if_here(u32 number)
{
	char error[INA_ERROR_BYTES];
	json_t *jobs = jobs_report(&number, error);

	if (!jobs)
		return report(NULL, true);
	show_report(jobs, true, job_print_details);
	return 0;
}

static int set_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "endpoint", required_argument, NULL, 'e' },
		{ "weight", required_argument, NULL, 'w' },
		{ "quota", required_argument, NULL, 'q' },
		{ "priority-max", required_argument, NULL, 'p' },
		{ "user", required_argument, NULL, 'u' },
		{ "reset", no_argument, NULL, 'r' },
		CLI_JSON_OPTION,
		CLI_LAST_OPTIONS
	};
	bool json = false, flows, tenancy;
	struct tenancy_change change = {};
	struct settings settings = {};
	char error[INA_ERROR_BYTES];
	int option, err = 0;
	u32 number;

	while ((option = cli_option(argc, argv, ":", options, set_help)) >= 0) {
		if (option == 'J')
			json = true;
		else if (!err)
			err = read_set_option(option, &settings, &change,
					      error);
	}
	if (err)
		return show_failure(err, error);
	number = read_number(argc, argv);
	flows = optind < argc || settings.routed;
	tenancy = change.reset || change.tenancy.given;
	if (!flows && !tenancy)
		cli_usage_error(
			"give --endpoint or NAME=VALUE, or --weight, --quota, --priority-max or --reset");
	if (change.has_uid && !tenancy)
		cli_usage_error(
			"--user goes with --weight, --quota, --priority-max or --reset");
	while (!err && optind < argc)
		err = settings_add_tunable(&settings, argv[optind++], error);
	if (!err && tenancy)
		err = job_set_tenancy(number, &change, error);
	if (!err && flows)
		err = job_set(number, &settings, error);
	if (err)
		return show_failure(err, error);
	return json ? report_if_here(number) : 0;
}

static int del_main(int argc, char **argv)
{
	bool json = read_json_option(argc, argv, del_help);
	u32 number = read_number(argc, argv);
	char error[INA_ERROR_BYTES];
	int err;

	cli_no_operands(argc, argv);
	err = job_del(number, error);
	if (err)
		return show_failure(err, error);
	return json ? report(NULL, true) : 0;
}

int job_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "list", "list this host's flows and jobs (the default)",
		  list_main },
		{ "show", "show one job in full", show_main },
		{ "new", "make a job for one user's sockets", new_main },
		{ "set", "change a job's endpoints, tunables or tenancy",
		  set_main },
		{ "del", "forget a job that new made", del_main },
		{},
	};

	if (argc == 1 || !strcmp(argv[1], "--json"))
		return list_main(argc, argv);
	return cli_dispatch(commands, argc, argv);
}
