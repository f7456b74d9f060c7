// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina plan: place, route and path in one command. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <plan/whole/whole.h>
#include <tools/cli/cluster/options.h>
#include <tools/cli/path/options.h>
#include <tools/cli/place/options.h>
#include <tools/cli/place/print.h>
#include <tools/cli/place/slurm.h>
#include <tools/cli/route/options.h>
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/operate/launch/slurm.h>
#include <tools/operate/remote/client.h>
#include <tools/operate/remote/inventory.h>
#include <tools/operate/remote/measure.h>
#include <tools/draw/page.h>

#include "commands.h"
#include "exec.h"
#include "plan.h"

#define TIMEOUT_MS 5000

static const char help[] =
	"Usage: ina plan --gpus N (--cluster FILE | --slurm) [OPTION...] [-- COMMAND...]\n"
	"\n"
	"Picks GPUs for a job, plans its routes and each host's ring, and prints the\n"
	"bottleneck and the commands that launch COMMAND. With the cluster key it asks\n"
	"the hosts' inads for their endpoints, and has them measure their rates. It\n"
	"starts no job. The exit status is 1 if the job does not fit.\n"
	"\n"
	"  --output FILE          write the plan\n"
	"  --html FILE            write a page that shows it\n"
	"  --json                 print the plan as one JSON document\n"
	"  --mpi TYPE             for srun (pmix, if Slurm has it and no default)\n"
	"\n"
	"  --offline              ask no inad, and plan from the files alone\n"
	"  --seconds X            how long each round of measuring counts (0.5)\n"
	"  --key-file FILE        the cluster key (that of this machine's inad)\n"
	"  --port N               the inads' join port (likewise, or 23001)\n"
	"\n" PLACE_SLURM_HELP CLI_CLUSTER_HELP "\n" PLACE_JOB_HELP
	"\n" CLI_ROUTING_HELP "  --seed N, --effort N   as for ina route\n"
	"\n"
	"  --topology FILE        the hosts' devices, as for ina path. Repeat it for\n"
	"                         hosts that differ; these three belong to the last:\n"
	"  --on LIST              its hosts (those that have no other)\n"
	"  --profile FILE         what ina path has measured there (else modelled)\n"
	"  --use-gpus LIST        the GPUs that the job may take there, such as 4-7\n"
	"  --budget SECONDS       for all rings together (8)\n";

enum {
	OUTPUT = 0x1200,
	HTML,
	MPI,
	OFFLINE,
	SECONDS,
	KEY_FILE,
	PORT,
	BUDGET,
	TOPOLOGY,
	ON,
	PROFILE,
	USE_GPUS
};

static const struct option options[] = {
	PLACE_OPTIONS,
	{ "routing", required_argument, NULL, CLI_ROUTING },
	{ "seed", required_argument, NULL, CLI_SEED },
	{ "effort", required_argument, NULL, CLI_EFFORT },
	{ "topology", required_argument, NULL, TOPOLOGY },
	{ "on", required_argument, NULL, ON },
	{ "profile", required_argument, NULL, PROFILE },
	{ "use-gpus", required_argument, NULL, USE_GPUS },
	{ "budget", required_argument, NULL, BUDGET },
	{ "output", required_argument, NULL, OUTPUT },
	{ "html", required_argument, NULL, HTML },
	{ "mpi", required_argument, NULL, MPI },
	{ "offline", no_argument, NULL, OFFLINE },
	{ "seconds", required_argument, NULL, SECONDS },
	{ "key-file", required_argument, NULL, KEY_FILE },
	{ "port", required_argument, NULL, PORT },
	{ "json", no_argument, NULL, 'j' },
	CLI_LAST_OPTIONS,
};

struct topology {
	struct path_source source;
	const char *hosts;
	struct path_member member;
};

struct request {
	struct place_request place;
	struct cli_route route;
	struct topology *topologies;
	u32 count;
	double seconds;
	u32 measure_ms;
	bool offline;
	const char *html;
	struct launch_request launch;
};

static void read_topology_option(struct request *request, int option)
{
	struct topology *last;

	if (option == TOPOLOGY)
		plan_append(request->topologies, request->count)
			->source.topology = optarg;
	if (!request->count)
		cli_usage_error(
			"--on, --profile and --use-gpus come after their --topology");
	last = &request->topologies[request->count - 1];
	if (option == ON)
		last->hosts = optarg;
	else if (option == PROFILE)
		last->source.profile = optarg;
	else if (option == USE_GPUS)
		last->source.gpus = optarg;
}

static void read_request(struct request *request, int argc, char **argv)
{
	int option;

	while ((option = cli_option(argc, argv, "+:", options, help)) != -1) {
		if (option >= TOPOLOGY)
			read_topology_option(request, option);
		else if (option == BUDGET)
			request->seconds = path_read_budget(optarg);
		else if (option == OUTPUT)
			request->launch.plan = optarg;
		else if (option == MPI)
			request->launch.mpi = optarg;
		else if (option == OFFLINE)
			request->offline = true;
		else if (option == SECONDS)
			request->measure_ms =
				1000 *
				cli_seconds("--seconds", optarg, 0.01, 10);
		else if (option == KEY_FILE)
			request->launch.key_file = optarg;
		else if (option == PORT)
			request->launch.port =
				cli_number("--port", optarg, 1, 65535);
		else if (option == HTML)
			request->html = optarg;
		else if (!cli_route_option(&request->route, option))
			place_read_option(&request->place, option);
	}
	if (strcmp(argv[optind - 1], "--"))
		cli_no_operands(argc, argv);
	request->launch.command = argv + optind;
	launch_check_command(request->launch.command);
	if (!request->place.job.gpus)
		cli_usage_error("--gpus is missing");
	if (request->place.job.gpus > INA_RANKS_MAX)
		cli_usage_error("a job has at most %d ranks, one for each GPU",
				INA_RANKS_MAX);
}

static void assign(const struct cluster *cluster,
		   const struct topology *topology,
		   const struct path_member **by_node)
{
	char error[PLAN_ERROR_BYTES];
	u32 *hosts, count;

	if (cluster_find_hosts(cluster, "--on", topology->hosts, &hosts, &count,
			       error))
		errx(EXIT_USAGE, "%s", error);
	for (u32 i = 0; i < count; i++) {
		if (by_node[hosts[i]])
			cli_usage_error("'%s' is given two topologies",
					cluster->nodes[hosts[i]].name);
		by_node[hosts[i]] = &topology->member;
	}
	free(hosts);
}

static const struct path_member **open_topologies(struct request *request,
						  const struct cluster *cluster)
{
	const struct path_member **by_node, *fallback = NULL;

	by_node = must_alloc(cluster->hosts, sizeof(void *));
	for (u32 i = 0; i < request->count; i++) {
		struct topology *topology = &request->topologies[i];

		if (fallback && !topology->hosts)
			cli_usage_error(
				"two topologies are for all hosts; say with --on which hosts have %s",
				topology->source.topology);
		topology->member =
			path_open_member(&topology->source, METHOD_UNCHOSEN);
		if (topology->hosts)
			assign(cluster, topology, by_node);
		else
			fallback = &topology->member;
	}
	for (u32 i = 0; i < cluster->hosts; i++)
		by_node[i] = by_node[i] ?: fallback;
	return by_node;
}

static void warn_unmeasured(const struct inventory *inventory)
{
	u32 hosts = 0;

	for (u32 i = 0; i < inventory->host_count; i++) {
		const struct inventory_node *host = &inventory->hosts[i].node;

		if (!host->gbps && !hosts++)
			warnx("note: %s is not measured%s%s", host->name,
			      *host->reason ? ": " : "", host->reason);
	}
	if (hosts > 1)
		warnx("note: nor are %u more hosts", hosts - 1);
	for (u32 i = 0; i < inventory->endpoint_count; i++) {
		const struct inventory_endpoint *each =
			&inventory->endpoints[i];

		if (*each->node.reason || each->wrong)
			warnx("note: the endpoint %s is left out: %s",
			      each->node.name,
			      each->wrong ? "its sums are wrong" :
					    each->node.reason);
	}
}

/*
 * Measures the hosts and endpoints. Returns false if the cluster key is
 * unreadable.
 */
static bool ask_inads(const struct request *request, const struct whole *whole,
		      struct inventory *inventory)
{
	char error[PLAN_ERROR_BYTES];
	struct remote_client client;

	if (remote_client_open(&client, request->launch.key_file,
			       request->launch.port, TIMEOUT_MS, error)) {
		if (request->launch.key_file)
			errx(EXIT_USAGE, "%s", error);
		warnx("note: no host or endpoint is measured: %s; run this as root where inad runs, or give --key-file",
		      error);
		return false;
	}
	for (u32 h = 0; h < whole->launch.hosts; h++)
		inventory_add_node(inventory,
				   &whole->cluster->nodes[whole->workers[h]]);
	inventory_describe(inventory, &client);
	inventory_match(inventory, whole->cluster);
	inventory_measure(inventory, &client, request->measure_ms);
	warn_unmeasured(inventory);
	return true;
}

/*
 * The ina route apply command, or NULL if the job has one host or an inad is
 * down.
 */
static char *apply_line(const struct request *request,
			const struct whole *whole)
{
	if (whole->launch.hosts == 1)
		return NULL;
	for (u32 h = 0; whole->inventory && h < whole->launch.hosts; h++)
		if (!whole->inventory->hosts[h].node.status)
			return NULL;
	return launch_apply_line(&request->launch,
				 geteuid() && !whole->inventory &&
					 !request->launch.key_file);
}

static void print_notes(const struct whole *whole)
{
	if (whole->advice->odd_name)
		warnx("Slurm would not read \"%s\" as the name of one node",
		      whole->advice->odd_name);
	if (whole->assumed_rates)
		warnx("assumed: nothing limits the job, so its hosts' links have %d Gbit/s",
		      WHOLE_ASSUMED_GBPS);
	if (whole->answer.guessed)
		warnx(CLI_ROUTE_GUESSED);
	if (whole->budget.spent)
		warnx("note: the search for rings was cut short, by --budget or a profile's end");
}

static void report(const struct request *request, const struct whole *whole,
		   json_t *placement)
{
	char *line = launch_line(&request->launch, whole->advice);
	char *apply = apply_line(request, whole);
	json_t *document = whole_json(whole, placement, apply, line);

	if (request->launch.plan)
		cli_save_json(request->launch.plan, json_incref(document));
	if (request->html) {
		FILE *out = cli_create(request->html);

		whole_write_page(out, whole, apply, line);
		cli_close(out, request->html);
	}
	if (request->place.json) {
		cli_print_json(json_incref(document));
	} else {
		whole_print(stdout, whole);
		printf("\n%s\n%s%s%s\n%s\n",
		       request->launch.plan ?
			       "To start the job:" :
			       "To start the job, write the PLAN with --output, and then:",
		       apply ?: "", apply ? "\n" : "", line, PLACE_STALE);
	}
	json_decref(document);
	free(apply);
	free(line);
}

static int make_main(int argc, char **argv)
{
	static struct request request = { .place.job.collective = PLACE_INA,
					  .seconds = MODEL_SECONDS,
					  .measure_ms = INVENTORY_COUNT_MS };
	static struct inventory inventory;
	static struct sbatch_advice advice;
	static struct place_answer placed;
	char error[PLAN_ERROR_BYTES];
	static struct whole whole;
	json_t *placement;
	int err;

	read_request(&request, argc, argv);
	whole.cluster =
		place_read_cluster(&request.place.cluster, request.place.live);
	whole.insides = open_topologies(&request, whole.cluster);
	placed = place_decide(whole.cluster, &request.place);
	sbatch_advise(whole.cluster, &placed.job, &placed.placement, &advice);
	whole.job = &placed.job;
	whole.placement = &placed.placement;
	whole.advice = &advice;
	whole.request = request.route.request;
	placement = place_json(&placed, &advice);
	if (!request.launch.mpi &&
	    (request.place.live ||
	     (whole.cluster->partitions && !request.offline)))
		request.launch.mpi = slurm_choose_mpi();
	whole_list_hosts(&whole);
	if (whole.launch.hosts > 1 && !request.offline &&
	    ask_inads(&request, &whole, &inventory))
		whole.inventory = &inventory;
	whole.budget.deadline = plan_seconds() + request.seconds;
	err = whole_plan(&whole, error);
	if (err)
		errx(err == -EINVAL || err == -ENODATA ? EXIT_USAGE : 1, "%s",
		     error);
	print_notes(&whole);
	report(&request, &whole, placement);
	whole_free(&whole);
	inventory_free(&inventory);
	return 0;
}

int plan_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "exec", "run one rank as a plan says", plan_exec_main },
		{},
	};

	return cli_dispatch_or(commands, make_main, argc, argv);
}
