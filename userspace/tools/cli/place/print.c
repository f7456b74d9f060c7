// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <plan/cluster/pools.h>
#include <plan/place/requests.h>
#include <tools/console/print.h>

#include "print.h"

static const char *host_name(const struct place_answer *answer, u32 host)
{
	return answer->cluster->nodes[host].name;
}

static json_t *reasons(const struct place_answer *answer)
{
	const struct placement *placement = &answer->placement;
	const struct place_cost *cost = &placement->cost;
	json_t *why = json_pack("[s]", placement->rule);

	if (placement->bandwidth_bound)
		json_array_append_new(
			why,
			json_string(
				"Hosts or racks with too little bandwidth left were passed over."));
	if (placement->mixed_types)
		json_array_append_new(
			why,
			json_string(
				"It mixes types of GPU; --gpu-type keeps to one."));
	if (answer->job.milli)
		json_array_append_new(
			why,
			json_sprintf(
				"That GPU has %g free.%s",
				(double)placement->gpus->milli / CLUSTER_MILLI,
				cluster_shares_gpus(
					&answer->cluster
						 ->nodes[*placement->ranks]) ?
					"" :
					" The host's scheduler is not known to share GPUs, so the request is for a whole one."));
	if (answer->job.collective == PLACE_INA && cost->hosts > 1)
		json_array_append_new(
			why,
			json_sprintf(
				"Switch endpoints above its hosts have %g Gbit/s left, and merge %.0f%% of its traffic.",
				cost->merge_gbps, 100 * cost->merged));
	if (placement->exhaustive && cost->hosts > 1)
		json_array_append_new(
			why,
			json_string(
				"An exhaustive search found nothing better by this rule."));
	return why;
}

static json_t *slurm_json(const struct sbatch_advice *advice, u32 tasks)
{
	char *sbatch = sbatch_command("sbatch", advice);
	char *srun = sbatch_command("srun", advice);
	json_t *arguments = json_array(), *ranks = json_array(), *slurm;

	for (u32 i = 0; i < advice->count; i++)
		json_array_append_new(arguments,
				      json_string(advice->arguments[i]));
	for (u32 i = 0; i < tasks; i++)
		json_array_append_new(ranks,
				      json_integer(advice->task_ranks[i]));
	slurm = json_pack("{s:o,s:s,s:s,s:i,s:o,s:s}", "arguments", arguments,
			  "sbatch", sbatch, "srun", srun, "components",
			  advice->components, "task_ranks", ranks, "warning",
			  PLACE_STALE);
	free(srun);
	free(sbatch);
	return slurm;
}

/* By host, how many GPUs of each stated type the job takes. */
static json_t *types_json(const struct place_answer *answer)
{
	json_t *hosts = json_object();

	for (u32 i = 0; i < answer->placement.cost.hosts; i++) {
		const struct place_part *part = &answer->placement.parts[i];
		const struct cluster_node *host =
			&answer->cluster->nodes[part->host];
		json_t *types = json_object();

		for (u32 p = 0; p < cluster_pool_count(host); p++) {
			const char *type = cluster_pool(host, p).type;
			u32 count = place_part_gpus(part, p);

			if (type && count)
				json_object_set_new(types, type,
						    json_integer(count));
		}
		json_object_set_new(hosts, host->name, types);
	}
	return hosts;
}

static json_t *pods_json(const struct place_answer *answer)
{
	return place_pod_requests(answer->cluster, &answer->job,
				  &answer->placement);
}

json_t *place_json(const struct place_answer *answer,
		   const struct sbatch_advice *advice)
{
	const struct placement *placement = &answer->placement;
	const struct place_bound *bound = &placement->bound;
	const struct place_cost *cost = &placement->cost;
	json_t *hosts = json_object(), *ranks = json_array();

	for (u32 i = 0; i < cost->hosts; i++)
		json_object_set_new(hosts,
				    host_name(answer, placement->parts[i].host),
				    json_integer(placement->parts[i].gpus));
	for (u32 i = 0; i < answer->job.gpus; i++)
		json_array_append_new(
			ranks,
			json_string(host_name(answer, placement->ranks[i])));
	return json_pack(
		"{s:s,s:s,s:i,s:o,s:o,s:i,s:i,s:f,s:f,s:f,s:{s:i,s:i,s:f},s:b,s:o,s:o,s:o,s:o*,s:o*}",
		"policy", place_policy_names[answer->policy], "collective",
		place_collective_names[answer->job.collective], "gpus",
		answer->job.gpus, "hosts", hosts, "ranks", ranks,
		"idle_hosts_opened", cost->idle_opened, "hosts_used",
		cost->hosts, "traffic", cost->traffic[0], "rack_traffic",
		cost->traffic[1], "merged_share", cost->merged, "bound",
		"idle_hosts_opened", bound->idle_opened, "hosts_used",
		bound->hosts, "traffic", bound->traffic, "exhaustive",
		placement->exhaustive, "why", reasons(answer), "slurm",
		slurm_json(advice, answer->job.gpus), "gpu_types",
		types_json(answer), "share",
		answer->job.milli ?
			json_real((double)answer->job.milli / CLUSTER_MILLI) :
			NULL,
		"kubernetes", pods_json(answer));
}

/* Prints each host with its ranks. Slurm's tasks are grouped by host. */
static void print_hosts(const struct place_answer *answer,
			const struct sbatch_advice *advice)
{
	const struct cluster_node *nodes = answer->cluster->nodes;
	const struct placement *placement = &answer->placement;
	const u32 *ranks = advice->task_ranks;
	int width = strlen("host");

	for (u32 i = 0; i < placement->cost.hosts; i++)
		width = ina_max(width,
				strlen(nodes[placement->parts[i].host].name));
	printf("%-*s  GPUs  free before  ranks\n", width, "host");
	for (u32 first = 0, end; first < answer->job.gpus; first = end) {
		u32 host = placement->ranks[ranks[first]];

		for (end = first; end < answer->job.gpus &&
				  placement->ranks[ranks[end]] == host;)
			end++;
		printf("%-*s  %4u  %4u of %-3u ", width, nodes[host].name,
		       end - first, nodes[host].free_gpus, nodes[host].gpus);
		for (u32 i = first; i < end; i++)
			printf(" %u", ranks[i]);
		putchar('\n');
	}
}

static void print_costs(const struct place_answer *answer)
{
	const struct place_bound *bound = &answer->placement.bound;
	const struct place_cost *cost = &answer->placement.cost;
	json_t *why = reasons(answer);

	printf("\n%-22s %8s %8s\n", "", "answer", "bound");
	printf("%-22s %8u %8u\n", "idle hosts opened", cost->idle_opened,
	       bound->idle_opened);
	printf("%-22s %8u %8u\n", "hosts used", cost->hosts, bound->hosts);
	printf("%-22s %8.2f %8.2f  times the model, with %s\n",
	       "traffic between hosts", cost->traffic[0], bound->traffic,
	       place_collective_names[answer->job.collective]);
	printf("%-22s %8.2f\n\n", "traffic between racks", cost->traffic[1]);
	for (size_t i = 0; i < json_array_size(why); i++)
		puts(json_string_value(json_array_get(why, i)));
	json_decref(why);
}

static void print_slurm(const struct sbatch_advice *advice)
{
	char *command = sbatch_command("sbatch", advice);

	printf("\nAdd your script to this; srun takes the same arguments:\n%s\n",
	       command);
	if (advice->components > 1)
		printf("It is a heterogeneous job: in the script, use srun --het-group=0-%u.\n",
		       advice->components - 1);
	puts(PLACE_STALE);
	free(command);
}

static void print_settings(const char *title, json_t *settings)
{
	const char *key;
	json_t *value;

	if (json_object_size(settings))
		printf("  %s:", title);
	json_object_foreach(settings, key, value)
		printf(" %s=%s", key, json_string_value(value));
}

static void print_request(const struct place_answer *answer,
			  const struct sbatch_advice *advice)
{
	json_t *pods = pods_json(answer), *pod;
	size_t i;

	if (!pods) {
		print_slurm(advice);
		return;
	}
	puts("\nRun one pod on each of these nodes:");
	json_array_foreach(pods, i, pod) {
		fputs(json_string_value(json_object_get(pod, "node")), stdout);
		print_settings("limits", json_object_get(pod, "limits"));
		print_settings("annotations",
			       json_object_get(pod, "annotations"));
		putchar('\n');
	}
	puts(PLACE_STALE);
	json_decref(pods);
}

void place_print(const struct place_answer *answer, bool json)
{
	struct sbatch_advice advice;

	sbatch_advise(answer->cluster, &answer->job, &answer->placement,
		      &advice);
	if (advice.odd_name)
		warnx("Slurm would not read \"%s\" as the name of one node",
		      advice.odd_name);
	if (json) {
		cli_print_json(place_json(answer, &advice));
	} else {
		print_hosts(answer, &advice);
		print_costs(answer);
		print_request(answer, &advice);
	}
	sbatch_free(&advice);
}
