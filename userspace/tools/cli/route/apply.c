// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <time.h>

#include <tools/cli/cluster/options.h>
#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/operate/remote/client.h>
#include <tools/operate/report.h>
#include <tools/operate/rollout/rollout.h>
#include <tools/operate/rollout/watch.h>

#include "apply.h"
#include "apply_print.h"
#include "options.h"

#define EVENTS_KEPT 1000

/* clang-format off */
#define REMOTE_HELP								\
	"  --key-file FILE        the cluster key (that of this machine's inad)\n" \
	"  --port N               the inads' join port (likewise, or 23001)\n"	\
	"  --timeout SECONDS      for each inad's answer (5)\n"			\
	"  --json\n"

#define COMMON_OPTIONS						\
	CLI_CLUSTER_OPTIONS,					\
	{ "plan", required_argument, NULL, OPTION_PLAN },	\
	{ "key-file", required_argument, NULL, OPTION_KEY_FILE },	\
	{ "port", required_argument, NULL, OPTION_PORT },	\
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },	\
	{ "json", no_argument, NULL, OPTION_JSON }

static const char apply_help[] =
	"Usage: ina route apply PLAN [--cluster FILE] [OPTION...]\n"
	"       ina route apply --cluster FILE --workers LIST [OPTION...]\n"
	"\n"
	"Hands a plan to the inads of its hosts and switches, and says who took it.\n"
	"Jobs on exactly those hosts follow it, whether they run or start later.\n"
	"Needs the cluster key. Fails unless every inad takes the plan. A plan of ina plan\n"
	"needs no --cluster, and leaves the configs' routes where its own gain nothing.\n"
	"\n"
	CLI_CLUSTER_HELP
	"  --plan FILE            the same as PLAN, a file from ina route --output;\n"
	"                         without one, these options make it:\n"
	CLI_ROUTE_HELP
	"  --watch                stay, and plan again after a failure or a change of\n"
	"                         load; end it with Ctrl-C, and the last plan holds\n"
	"  --interval SECONDS     between two polls of the network (5)\n"
	REMOTE_HELP;

static const char withdraw_help[] =
	"Usage: ina route withdraw [PLAN] [--cluster FILE] [OPTION...]\n"
	"\n"
	"Makes the inads forget plans. Their jobs go back to the configs' endpoints\n"
	"and to equal shares. Needs the cluster key.\n"
	"\n"
	CLI_CLUSTER_HELP
	"  --plan FILE            the same as PLAN: only the plans of its hosts;\n"
	"                         without one, those of all the cluster's\n"
	REMOTE_HELP;
/* clang-format on */

enum {
	OPTION_PLAN = 0x100,
	OPTION_KEY_FILE,
	OPTION_PORT,
	OPTION_TIMEOUT,
	OPTION_JSON,
	OPTION_WATCH,
	OPTION_INTERVAL,
};

struct options {
	struct cli_cluster cluster;
	struct cli_route route;
	const char *plan, *key_file;
	json_t *document; /* of @plan */
	u32 port, timeout_ms, interval_ms;
	bool json, watch;
};

static u32 read_ms(const char *name, const char *text)
{
	return cli_seconds(name, text, 0.1, 86400) * 1000;
}

static void read_options(struct options *o, int argc, char **argv,
			 const struct option *table, const char *help)
{
	int option;

	while ((option = cli_option(argc, argv, ":", table, help)) >= 0) {
		if (option == OPTION_PLAN)
			o->plan = optarg;
		else if (option == OPTION_KEY_FILE)
			o->key_file = optarg;
		else if (option == OPTION_PORT)
			o->port = cli_number("--port", optarg, 1, 65535);
		else if (option == OPTION_TIMEOUT)
			o->timeout_ms = read_ms("--timeout", optarg);
		else if (option == OPTION_INTERVAL)
			o->interval_ms = read_ms("--interval", optarg);
		else if (option == OPTION_JSON)
			o->json = true;
		else if (option == OPTION_WATCH)
			o->watch = true;
		else if (!cli_cluster_option(&o->cluster, option))
			cli_route_option(&o->route, option);
	}
	if (!o->plan && optind < argc)
		o->plan = argv[optind++];
	cli_no_operands(argc, argv);
}

/* Reads the cluster and the key. Returns the plan, if its file was given. */
static struct route_plan *prepare(struct options *o, struct rollout *rollout)
{
	struct route_plan *plan = NULL;
	char error[PLAN_ERROR_BYTES];

	if (o->plan)
		o->document = cli_cluster_add_plan(&o->cluster, o->plan);
	rollout->cluster = cli_cluster_read(&o->cluster);
	if (o->plan) {
		plan = route_plan_from_json(rollout->cluster, o->plan,
					    o->document, error);
		if (!plan)
			errx(EXIT_USAGE, "%s", error);
	}
	if (remote_client_open(&rollout->client, o->key_file, o->port,
			       o->timeout_ms ?: 5000, error))
		errx(EXIT_USAGE,
		     "%s; run this as root where inad runs, or give --key-file",
		     error);
	return plan;
}

static struct route_plan *solve(struct options *o,
				const struct cluster *cluster)
{
	char error[PLAN_ERROR_BYTES];
	struct route_answer answer;
	int failure = route_solve(
		cluster, cli_route_request(&o->route, cluster), &answer, error);

	if (failure)
		errx(failure == -EINVAL ? EXIT_USAGE : 1, "%s", error);
	return answer.plan;
}

static int print_result(const struct options *o, json_t *report,
			const char *verb)
{
	int status = !!number_at(report, "failed");

	if (o->json)
		cli_print_json(report);
	else
		rollout_print(stdout, report, verb);
	return status;
}

/*
 * Returns why a plan of ina plan should not replace the configs' routes, or
 * NULL.
 */
static const char *why_keep_config(const struct options *o,
				   struct rollout *rollout,
				   const struct route_plan *plan)
{
	const char *reason = text_at(o->document, "keeps_config");

	if (*reason)
		return reason;
	if (!json_object_get(o->document, "ranks"))
		return NULL;
	return rollout_unknown_endpoint(rollout, plan->jobs);
}

/* Returns the hosts to their configs' routes, by withdrawing any earlier plan. */
static int keep_config(const struct options *o, struct rollout *rollout,
		       const struct route_plan *plan, const char *reason)
{
	char error[PLAN_ERROR_BYTES];
	json_t *report;

	if (o->watch)
		errx(EXIT_USAGE,
		     "there are no routes to watch: the job keeps those of the configs, since %s",
		     reason);
	report = rollout_withdraw(rollout, plan, error);
	if (!report)
		errx(EXIT_USAGE, "%s", error);
	json_object_set_new(report, "keeps_config", json_string(reason));
	if (!o->json)
		show_line("The job keeps the routes of the configs, since %s.",
			  reason);
	rollout_warn(report);
	return print_result(o, report, "hold no plan for its hosts");
}

/* Sleeps for @ms. Returns false if one of @signals arrives. */
static bool pause_for(u32 ms, const sigset_t *signals)
{
	struct timespec gap = { ms / 1000, ms % 1000 * INA_MS };

	return sigtimedwait(signals, NULL, &gap) < 0;
}

/*
 * With --json, events go to standard error, and the document is printed at the
 * end.
 */
static int run_watch(const struct options *o, struct watch *watch,
		     const sigset_t *signals)
{
	FILE *out = o->json ? stderr : stdout;
	json_t *events = json_array(), *event;

	rollout_print(out, watch->report, "took the plan");
	do {
		event = watch_round(watch);
		if (!event)
			continue;
		rollout_print_event(out, event);
		json_object_set_new(event, "time", json_integer(time(NULL)));
		json_array_append_new(events, event);
		if (json_array_size(events) > EVENTS_KEPT)
			json_array_remove(events, 0);
	} while (pause_for(o->interval_ms ?: 5000, signals));
	event = json_copy(watch->report);
	json_object_set_new(event, "events", events);
	if (o->json)
		cli_print_json(event);
	watch_close(watch);
	return 0;
}

static void block_stop_signals(sigset_t *signals)
{
	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	sigprocmask(SIG_BLOCK, signals, NULL);
}

int route_apply_main(int argc, char **argv)
{
	static const struct option table[] = {
		COMMON_OPTIONS,
		CLI_ROUTE_OPTIONS,
		{ "watch", no_argument, NULL, OPTION_WATCH },
		{ "interval", required_argument, NULL, OPTION_INTERVAL },
		CLI_LAST_OPTIONS
	};
	char error[PLAN_ERROR_BYTES];
	struct rollout rollout = {};
	struct options o = {};
	struct route_plan *plan;
	const char *reason;
	struct watch watch;
	sigset_t signals;
	json_t *report;

	read_options(&o, argc, argv, table, apply_help);
	if (!o.plan == !o.route.request.job_count)
		cli_usage_error("give either a plan or --workers");
	if (o.interval_ms && !o.watch)
		cli_usage_error("--interval needs --watch");
	plan = prepare(&o, &rollout) ?: solve(&o, rollout.cluster);
	reason = why_keep_config(&o, &rollout, plan);
	if (reason)
		return keep_config(&o, &rollout, plan, reason);
	if (o.watch &&
	    watch_open(&watch, &rollout, &o.route.request, plan, error))
		errx(EXIT_USAGE, "%s", error);
	report = rollout_apply(&rollout, plan, error);
	if (!report)
		errx(EXIT_USAGE, "%s", error);
	rollout_warn(report);
	if (!o.watch)
		return print_result(&o, report, "took the plan");
	block_stop_signals(&signals);
	watch.report = report;
	return run_watch(&o, &watch, &signals);
}

int route_withdraw_main(int argc, char **argv)
{
	static const struct option table[] = { COMMON_OPTIONS,
					       CLI_LAST_OPTIONS };
	char error[PLAN_ERROR_BYTES];
	struct rollout rollout = {};
	struct options o = {};
	json_t *report;

	read_options(&o, argc, argv, table, withdraw_help);
	report = rollout_withdraw(&rollout, prepare(&o, &rollout), error);
	if (!report)
		errx(EXIT_USAGE, "%s", error);
	rollout_warn(report);
	return print_result(&o, report, "withdrew");
}
