// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina plan: place, route and path in one command. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include <draw/text.h>
#include <plan/whole/whole.h>

#include "commands.h"
#include "path_options.h"
#include "place.h"
#include "print.h"
#include "route_options.h"

static const char help[] =
	"Usage: ina plan --gpus N (--cluster FILE | --slurm) [OPTION...] [-- COMMAND...]\n"
	"\n"
	"Picks GPUs for a job, plans its routes and each host's ring, and prints the\n"
	"bottleneck and the line that launches COMMAND. It starts nothing. The exit\n"
	"status is 1 if the job does not fit.\n"
	"\n"
	"  --output FILE          write the plan\n"
	"  --html FILE            write a page that shows it\n"
	"  --json                 print the plan as one JSON document\n"
	"\n" PLACE_SLURM_HELP CLI_CLUSTER_HELP "\n" PLACE_JOB_HELP
	"\n" CLI_ROUTING_HELP "  --seed N, --effort N   as for ina route\n"
	"\n"
	"  --topology FILE        the hosts' inside, as for ina path. Repeat it for\n"
	"                         hosts that differ; these three belong to the last:\n"
	"  --on LIST              its hosts (those that have no other)\n"
	"  --profile FILE         what ina path has measured there (else modelled)\n"
	"  --use-gpus LIST        the GPUs that the job may take there, such as 4-7\n"
	"  --budget SECONDS       for all rings together (8)\n";

enum {
	OUTPUT = 0x1200,
	HTML,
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
	{ "json", no_argument, NULL, 'j' },
	CLI_LAST_OPTIONS,
};

struct inside {
	struct path_source source;
	const char *hosts;
	struct path_member member;
};

struct request {
	struct place_request place;
	struct cli_route route;
	struct inside *insides;
	u32 count;
	double seconds;
	const char *output, *html;
	char **command;
};

static void read_inside_option(struct request *request, int option)
{
	struct inside *last;

	if (option == TOPOLOGY)
		plan_append(request->insides, request->count)->source.topology =
			optarg;
	if (!request->count)
		cli_usage_error(
			"--on, --profile and --use-gpus come after their --topology");
	last = &request->insides[request->count - 1];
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
			read_inside_option(request, option);
		else if (option == BUDGET)
			request->seconds = path_read_budget(optarg);
		else if (option == OUTPUT)
			request->output = optarg;
		else if (option == HTML)
			request->html = optarg;
		else if (!cli_route_option(&request->route, option))
			place_read_option(&request->place, option);
	}
	if (strcmp(argv[optind - 1], "--"))
		cli_no_operands(argc, argv);
	request->command = argv + optind;
	if (!request->place.job.gpus)
		cli_usage_error("--gpus is missing");
	if (request->place.job.gpus > INA_RANKS_MAX)
		cli_usage_error("a job has at most %d ranks, one for each GPU",
				INA_RANKS_MAX);
}

static void assign(const struct cluster *cluster, const struct inside *inside,
		   const struct path_member **by_node)
{
	char error[PLAN_ERROR_BYTES];
	u32 *hosts, count;

	if (cluster_find_hosts(cluster, "--on", inside->hosts, &hosts, &count,
			       error))
		errx(EXIT_USAGE, "%s", error);
	for (u32 i = 0; i < count; i++) {
		if (by_node[hosts[i]])
			cli_usage_error("'%s' is given two topologies",
					cluster->nodes[hosts[i]].name);
		by_node[hosts[i]] = &inside->member;
	}
	free(hosts);
}

static const struct path_member **open_insides(struct request *request,
					       const struct cluster *cluster)
{
	const struct path_member **by_node, *usual = NULL;

	by_node = must_alloc(cluster->hosts, sizeof(void *));
	for (u32 i = 0; i < request->count; i++) {
		struct inside *inside = &request->insides[i];

		if (usual && !inside->hosts)
			cli_usage_error(
				"two topologies are for all hosts; say with --on which hosts have %s",
				inside->source.topology);
		inside->member =
			path_open_member(&inside->source, METHOD_UNCHOSEN);
		if (inside->hosts)
			assign(cluster, inside, by_node);
		else
			usual = &inside->member;
	}
	for (u32 i = 0; i < cluster->hosts; i++)
		by_node[i] = by_node[i] ?: usual;
	return by_node;
}

static void add_word(struct sbatch_advice *line, const char *word)
{
	if (!draw_is_text(word))
		cli_usage_error(
			"the command and --output must be printable UTF-8, to stand in the launch line");
	sbatch_add(line, plan_strdup(word));
}

static char *launch_line(const struct request *request,
			 const struct sbatch_advice *advice)
{
	const char *plan = request->output ?: "PLAN";
	char *path = must_format("%s%s", *plan == '-' ? "./" : "", plan), *text;
	const char *const wrapper[] = {
		"ina", "plan", "exec", path, "--", NULL
	};
	struct sbatch_advice line = {};

	for (u32 i = 0; i < advice->count; i++)
		add_word(&line, advice->arguments[i]);
	for (u32 i = 0; wrapper[i]; i++)
		add_word(&line, wrapper[i]);
	for (char **word = request->command; *word; word++) {
		if (!strcmp(*word, ":"))
			cli_usage_error(
				"srun takes a lone ':' for the end of the command; put the command in a script");
		add_word(&line, *word);
	}
	if (!*request->command)
		add_word(&line, "COMMAND");
	text = sbatch_command("srun", &line);
	sbatch_free(&line);
	free(path);
	return text;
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
	char *line = launch_line(request, whole->advice);
	json_t *document = whole_json(whole, placement, line);

	if (request->output)
		cli_save_json(request->output, json_incref(document));
	if (request->html) {
		FILE *out = cli_create(request->html);

		whole_write_page(out, whole, line);
		cli_close(out, request->html);
	}
	if (request->place.json) {
		cli_print_json(json_incref(document));
	} else {
		whole_print(stdout, whole);
		printf("\n%s\n%s\n%s\n",
		       request->output ?
			       "Hand the plan to 'ina route apply', and launch:" :
			       "--output writes the PLAN that this line needs:",
		       line, PLACE_STALE);
	}
	json_decref(document);
	free(line);
}

static int make_main(int argc, char **argv)
{
	static struct request request = { .place.job.collective = PLACE_INA,
					  .seconds = MODEL_SECONDS };
	static struct sbatch_advice advice;
	static struct place_answer placed;
	char error[PLAN_ERROR_BYTES];
	static struct whole whole;
	int err;

	read_request(&request, argc, argv);
	whole.cluster =
		place_read_cluster(&request.place.cluster, request.place.live);
	whole.insides = open_insides(&request, whole.cluster);
	placed = place_decide(whole.cluster, &request.place);
	sbatch_advise(whole.cluster, &placed.job, &placed.placement, &advice);
	whole.job = &placed.job;
	whole.placement = &placed.placement;
	whole.advice = &advice;
	whole.request = request.route.request;
	whole.budget.deadline = plan_seconds() + request.seconds;
	err = whole_plan(&whole, error);
	if (err)
		errx(err == -EINVAL || err == -ENODATA ? EXIT_USAGE : 1, "%s",
		     error);
	print_notes(&whole);
	report(&request, &whole, place_json(&placed, &advice));
	whole_free(&whole);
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
