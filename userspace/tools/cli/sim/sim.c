// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/console/progress.h>
#include <tools/sim/front/report.h>
#include <tools/sim/front/scenario.h>
#include <util/display.h>

#include "sim.h"

static const char help[] =
	"Usage: ina sim SCENARIO [OPTION...]\n"
	"\n"
	"Simulates training jobs that share a switch, packet by packet, and prints\n"
	"their completion times, rates, slot use and fairness.\n"
	"\n"
	"SCENARIO is a file, or a built-in one:\n"
	"  straggler   two jobs share 450 slots, and one has a slow worker\n"
	"  preemption  eight jobs of two models share 3550 slots\n"
	"\n"
	"  --policy NAME  default, none (no switch), partition, atp, a2tp or dsa\n"
	"  --seed N       the same seed gives the same run\n"
	"  --slots N      slots in each switch endpoint\n"
	"  --svg FILE     draw windows and slot occupancy over time\n"
	"  --json         print one JSON document\n"
	"\n"
	"Options override the file. A small one (see sim.md for all keys):\n"
	"  version = 1\n"
	"  [network]\n"
	"  rate = 100gbit\n"
	"  slots = 512\n"
	"  [job train]\n"
	"  copies = 4\n"
	"  workers = 8\n"
	"  layer = 4MB forward=100us backward=200us\n";

struct request {
	const char *scenario, *svg;
	enum study_policy policy; /* STUDY_POLICIES: the scenario's */
	long long seed; /* negative: the scenario's */
	u32 slots; /* 0: the scenario's */
	bool json;
};

static enum study_policy choose_policy(const char *text)
{
	const char *names[STUDY_POLICIES + 1] = {};

	for (u32 i = 0; i < STUDY_POLICIES; i++)
		names[i] = study_policies[i].name;
	return cli_choice("--policy", text, names);
}

static struct request read_request(int argc, char **argv)
{
	static const struct option options[] = {
		{ "policy", required_argument, NULL, 'p' },
		{ "seed", required_argument, NULL, 'r' },
		{ "slots", required_argument, NULL, 's' },
		{ "svg", required_argument, NULL, 'g' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	struct request request = { .policy = STUDY_POLICIES, .seed = -1 };
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1) {
		if (option == 'p')
			request.policy = choose_policy(optarg);
		else if (option == 'r')
			request.seed =
				cli_number("--seed", optarg, 0, UINT_MAX);
		else if (option == 's')
			request.slots =
				cli_number("--slots", optarg, 1, INA_SLOTS_MAX);
		else if (option == 'g')
			request.svg = optarg;
		else
			request.json = true;
	}
	if (optind == argc)
		cli_usage_error(
			"the scenario is missing; give a file, straggler or preemption");
	request.scenario = argv[optind++];
	cli_no_operands(argc, argv);
	return request;
}

static struct study *load_study(const struct request *request)
{
	struct study *study = study_builtin(request->scenario);
	char error[SCENARIO_ERROR_BYTES];

	if (!study && access(request->scenario, F_OK) && errno == ENOENT)
		cli_usage_error(
			"'%s' is neither a file nor a built-in scenario",
			request->scenario);
	study = study ?: scenario_read(request->scenario, error);
	if (!study)
		errx(EXIT_USAGE, "%s", error);
	if (request->policy != STUDY_POLICIES)
		study->policy = request->policy;
	if (request->seed >= 0)
		study->seed = request->seed;
	if (request->slots)
		study->network.slots = request->slots;
	if (!study_check(study, error))
		errx(EXIT_USAGE, "%s, with these options: %s",
		     request->scenario, error);
	return study;
}

static bool show_progress(void *bar, double simulated_s, double done)
{
	if (cli_progress_due(bar))
		cli_progress_show(bar, done, "simulated %.3f ms",
				  simulated_s * 1e3);
	return true;
}

static struct study_result *run_study(const struct study *study)
{
	struct cli_progress bar = {};
	char error[STUDY_ERROR_BYTES];
	struct study_result *result;

	result = study_run(study, show_progress, &bar, error);
	cli_progress_end(&bar);
	if (!result)
		errx(1, "%s", error);
	return result;
}

int sim_main(int argc, char **argv)
{
	struct request request = read_request(argc, argv);
	struct study *study = load_study(&request);
	/* Open it first, so that a wrong path does not waste a long run. */
	FILE *svg = request.svg ? cli_create(request.svg) : NULL;
	struct report report = { "scenario", study, NULL };
	struct study_result *result;

	if (ina_is_displayable(request.scenario))
		report.scenario = request.scenario;
	result = run_study(study);
	report.result = result;
	if (request.json)
		cli_print_json(report_json(&report));
	else
		report_print(stdout, &report);
	if (svg) {
		report_draw(svg, &report);
		cli_close(svg, request.svg);
	}
	free(result);
	study_free(study);
	return 0;
}
