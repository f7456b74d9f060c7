// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>

#include <plan/cluster/hostlist.h>
#include <plan/place/defrag/defrag.h>
#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>
#include <tools/console/print.h>

#include "defrag.h"
#include "print.h"
#include "slurm.h"

static const char help[] =
	"Usage: ina place defrag --free N (--cluster FILE | --slurm) [OPTION...]\n"
	"\n"
	"Finds the fewest running jobs to move so that N hosts are idle, counting\n"
	"those that already are. It moves nothing. The exit status is 1 if it finds\n"
	"no way.\n"
	"\n"
	"  --free N               the idle hosts wanted\n"
	"  --jobs FILE            the running jobs: the output of scontrol -d show job\n"
	"                         or of kubectl get pods -A -o json,\n"
	"                         or {\"version\": 1, \"jobs\": [{\"name\": \"a\",\n"
	"                         \"hosts\": {\"h1\": 2}}]}. The default is scontrol with\n"
	"                         --slurm, and else the last --cluster file\n"
	"  --json                 print one JSON document\n"
	"\n" PLACE_SLURM_HELP CLI_CLUSTER_HELP;

struct request {
	struct cli_cluster cluster;
	struct cluster_source jobs;
	u32 wanted;
	bool live, json;
};

struct answer {
	const struct cluster *cluster;
	struct running_jobs running;
	struct defrag_plan plan;
};

static struct request read_request(int argc, char **argv)
{
	static const struct option options[] = {
		{ "free", required_argument, NULL, 'f' },
		{ "jobs", required_argument, NULL, 'r' },
		{ "slurm", no_argument, NULL, 's' },
		{ "json", no_argument, NULL, 'j' },
		CLI_CLUSTER_OPTIONS,
		CLI_LAST_OPTIONS,
	};
	struct request request = {};
	const char *last = NULL;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1) {
		if (option == 'f')
			request.wanted = cli_number("--free", optarg, 1,
						    CLUSTER_NODES_MAX);
		if (option == 'r')
			request.jobs.path = optarg;
		if (option == CLI_CLUSTER)
			last = optarg;
		request.live |= option == 's';
		request.json |= option == 'j';
		cli_cluster_option(&request.cluster, option);
	}
	cli_no_operands(argc, argv);
	if (!request.wanted)
		cli_usage_error("--free is missing");
	if (!request.jobs.path && !request.live)
		request.jobs.path = last;
	return request;
}

/* Where the job's parts are, or with @to where they go. */
static json_t *hosts_json(const struct answer *answer,
			  const struct running_job *job, const u32 *to)
{
	json_t *hosts = json_object();

	for (u32 i = 0; i < job->count; i++)
		json_object_set_new(
			hosts,
			answer->cluster->nodes[to ? to[i] : job->parts[i].host]
				.name,
			json_integer(job->parts[i].gpus));
	return hosts;
}

static json_t *answer_json(const struct answer *answer)
{
	const struct defrag_plan *plan = &answer->plan;
	json_t *moves = json_array(), *freed = json_array();

	for (u32 i = 0; i < plan->count; i++) {
		const struct running_job *job =
			&answer->running.jobs[plan->moves[i].job];

		json_array_append_new(
			moves,
			json_pack("{s:s,s:o,s:o}", "job", job->name, "from",
				  hosts_json(answer, job, NULL), "to",
				  hosts_json(answer, job, plan->moves[i].to)));
	}
	for (u32 i = 0; i < plan->freed_count; i++)
		json_array_append_new(
			freed,
			json_string(
				answer->cluster->nodes[plan->freed[i]].name));
	return json_pack("{s:o,s:i,s:o,s:i,s:i,s:s}", "moves", moves, "bound",
			 plan->bound, "freed_hosts", freed, "idle_hosts_before",
			 plan->idle_before, "idle_hosts_after",
			 plan->idle_after, "warning", PLACE_STALE);
}

static void print_move(const struct answer *answer,
		       const struct defrag_move *move)
{
	const struct running_job *job = &answer->running.jobs[move->job];
	const struct cluster_node *nodes = answer->cluster->nodes;

	printf("move %s:", job->name);
	for (u32 i = 0; i < job->count; i++) {
		const struct running_part *part = &job->parts[i];

		printf("%s %u GPU%s ", i ? "," : "", part->gpus,
		       part->gpus > 1 ? "s" : "");
		if (move->to[i] == part->host)
			printf("again on %s", nodes[part->host].name);
		else
			printf("from %s to %s", nodes[part->host].name,
			       nodes[move->to[i]].name);
	}
	putchar('\n');
}

static void print_answer(const struct answer *answer)
{
	const struct defrag_plan *plan = &answer->plan;
	const char **names;
	char *list;

	if (!plan->count) {
		printf("Nothing need move. Idle hosts: %u.\n",
		       plan->idle_before);
		return;
	}
	names = must_alloc(plan->freed_count, sizeof(*names));
	for (u32 i = 0; i < plan->freed_count; i++)
		names[i] = answer->cluster->nodes[plan->freed[i]].name;
	list = hostlist_fold(names, plan->freed_count);
	for (u32 i = 0; i < plan->count; i++)
		print_move(answer, &plan->moves[i]);
	printf("\nMoves: %u (bound %u). Idle hosts: %u before, %u after. Freed: %s\n",
	       plan->count, plan->bound, plan->idle_before, plan->idle_after,
	       list);
	if (plan->count > 1)
		puts("Stop all of these jobs before you start any again.");
	puts(PLACE_STALE);
	free(list);
	free(names);
}

int place_defrag_main(int argc, char **argv)
{
	struct request request = read_request(argc, argv);
	struct cluster *cluster =
		place_read_cluster(&request.cluster, request.live);
	char *live = request.jobs.path ? NULL : place_ask_slurm("job");
	struct answer answer = { .cluster = cluster };
	char error[PLAN_ERROR_BYTES];

	if (live)
		request.jobs =
			(struct cluster_source){ "scontrol -d show job", live };
	if (running_read(cluster, &request.jobs, &answer.running, error))
		errx(EXIT_USAGE, "%s", error);
	if (defrag(cluster, &answer.running, request.wanted, &answer.plan,
		   error))
		errx(1, "%s", error);
	if (request.json)
		cli_print_json(answer_json(&answer));
	else
		print_answer(&answer);
	defrag_free(&answer.plan);
	running_free(&answer.running);
	cluster_free(cluster);
	free(live);
	return 0;
}
