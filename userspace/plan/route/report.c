// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/hostlist.h>
#include <util/display.h>

#include "report.h"

#define LIMITS_SHOWN 6
#define TREES_SHOWN 8
#define STOPS_SHOWN 16

static const char *const method_phrases[ROUTE_METHODS] = {
	[ROUTE_INA] = "ina's planner",
	[ROUTE_LBMM] = "load balancing without merging",
	[ROUTE_ATP] = "equal shares, first switch with room",
	[ROUTE_INART] = "InArt: each flow is merged once",
};

static u32 slowest_job(const struct route_plan *plan)
{
	u32 slowest = 0;

	for (u32 i = 1; i < plan->job_count; i++)
		if (plan->jobs[i].gbps < plan->jobs[slowest].gbps)
			slowest = i;
	return slowest;
}

double route_report_gbps(const struct route_report *report)
{
	return report->plan->jobs[slowest_job(report->plan)].gbps;
}

static bool is_fastest_at(const struct route_plan *plan, u32 job,
			  const struct route_limit *limit)
{
	for (u32 i = 0; i < plan->job_count; i++)
		if (limit->jobs >> i & 1 &&
		    plan->jobs[i].gbps > plan->jobs[job].gbps * (1 + 1e-6))
			return false;
	return true;
}

/*
 * A full limit is not a job's bottleneck if a faster job shares it and could
 * slow down.
 */
const struct route_limit *
route_report_bottleneck(const struct route_report *report, u32 job)
{
	const struct route_limit *fullest = NULL;

	if (job == CLUSTER_NONE)
		job = slowest_job(report->plan);
	for (u32 i = 0; i < report->loads.count; i++) {
		const struct route_limit *limit = &report->loads.limits[i];

		if (!(limit->jobs >> job & 1))
			continue;
		if (route_limit_full(limit) &&
		    is_fastest_at(report->plan, job, limit))
			return limit;
		fullest = fullest ?: limit;
	}
	return fullest ?: report->loads.limits;
}

static json_t *name_json(const struct route_report *report,
			 const struct route_limit *limit)
{
	char *name = route_limit_name(report->cluster, limit);
	json_t *string = json_string(name);

	free(name);
	return string;
}

static json_t *loads_json(const struct route_report *report)
{
	json_t *list = json_array();

	for (u32 i = 0; i < report->loads.count; i++) {
		const struct route_limit *limit = &report->loads.limits[i];

		if (isfinite(limit->limit_gbps))
			json_array_append_new(
				list,
				json_pack("{so so sf}", "name",
					  name_json(report, limit), "gbps",
					  plan_json_real(limit->gbps),
					  "limit_gbps", limit->limit_gbps));
	}
	return list;
}

static void add_answer(const struct route_report *report, json_t *document)
{
	json_t *plan = route_plan_to_json(report->cluster, report->plan);
	const struct route_answer *answer = report->answer;
	json_t *baselines = json_object(), *job;
	size_t index;

	for (u32 i = ROUTE_INA + 1; i < ROUTE_METHODS; i++)
		json_object_set_new(baselines, route_method_names[i],
				    plan_json_real(answer->method_gbps[i]));
	json_array_foreach(json_object_get(plan, "jobs"), index, job)
		json_object_set_new(job, "bottleneck",
				    name_json(report, route_report_bottleneck(
							      report, index)));
	json_object_update_new(
		document, json_pack("{so so ss sI}", "bound",
				    plan_json_real(answer->bound_gbps),
				    "baselines", baselines, "method",
				    route_method_names[report->request->method],
				    "seed", (json_int_t)report->request->seed));
	json_object_update_new(document, plan);
}

json_t *route_report_json(const struct route_report *report)
{
	json_t *document = json_pack(
		"{sf so}", "rate", route_report_gbps(report), "bottleneck",
		name_json(report,
			  route_report_bottleneck(report, CLUSTER_NONE)));

	if (report->answer)
		add_answer(report, document);
	json_object_set_new(document, "loads", loads_json(report));
	return document;
}

static void print_limit(FILE *out, const struct route_report *report,
			const char *lead, const struct route_limit *limit)
{
	char *name = route_limit_name(report->cluster, limit);

	fprintf(out, "%-11s %s: %s of %s Gbit/s\n", lead, name,
		ina_number_text(limit->gbps, 4),
		ina_number_text(limit->limit_gbps, 4));
	free(name);
}

static void print_limits(FILE *out, const struct route_report *report)
{
	const struct route_limit *bottleneck =
		route_report_bottleneck(report, CLUSTER_NONE);
	u32 full = 0;

	print_limit(out, report, "bottleneck", bottleneck);
	for (u32 i = 0; i < report->loads.count; i++) {
		const struct route_limit *limit = &report->loads.limits[i];

		if (limit != bottleneck && route_limit_full(limit) &&
		    full++ < LIMITS_SHOWN)
			print_limit(out, report, full == 1 ? "also full" : "",
				    limit);
	}
	if (full > LIMITS_SHOWN)
		fprintf(out, "%-11s and %u more\n", "", full - LIMITS_SHOWN);
}

static void print_baselines(FILE *out, const struct route_answer *answer)
{
	fputc('\n', out);
	for (u32 i = 0; i < ROUTE_METHODS; i++) {
		fprintf(out, "  %-6s %-38s", route_method_names[i],
			method_phrases[i]);
		if (isnan(answer->method_gbps[i]))
			fputs("not run: its program is too large\n", out);
		else
			fprintf(out, "%8s Gbit/s%s\n",
				ina_number_text(answer->method_gbps[i], 4),
				answer->runnable[i] || !answer->method_gbps[i] ?
					"" :
					" (too many endpoints to run)");
	}
}

static void print_stop(FILE *out, const struct cluster *cluster,
		       const struct route_tree *tree, u32 stop)
{
	const struct route_hop *onward = route_hop_from(tree, stop);
	const char **names = must_alloc(tree->hop_count, sizeof(*names));
	u32 count = 0;
	char *list;

	for (u32 i = 0; i < tree->hop_count; i++)
		if (tree->hops[i].to == stop)
			names[count++] =
				cluster->nodes[tree->hops[i].from].name;
	list = hostlist_fold(names, count);
	if (onward)
		fprintf(out, "    %s %s %s and sends to %s\n",
			cluster->nodes[stop].name,
			onward->merges ? "merges" : "relays", list,
			cluster->nodes[onward->to].name);
	else
		fprintf(out, "    %s takes in %s\n", cluster->nodes[stop].name,
			list);
	free(list);
	free(names);
}

static void print_tree(FILE *out, const struct cluster *cluster,
		       const struct route_job *job,
		       const struct route_tree *tree)
{
	u32 first = job->worker_count;

	fprintf(out, "  reducer %s: %.1f%% of each message\n",
		cluster->nodes[tree->reducer].name,
		100.0 * tree->columns / job->columns);
	if (!tree->hop_count)
		return;
	for (u32 i = 0; i < job->worker_count; i++)
		first -= job->workers[i] == tree->reducer;
	for (u32 i = first; i < ina_min(tree->hop_count, first + STOPS_SHOWN);
	     i++)
		print_stop(out, cluster, tree, tree->hops[i].from);
	if (tree->hop_count > first + STOPS_SHOWN)
		fprintf(out, "    and %u more endpoints\n",
			tree->hop_count - first - STOPS_SHOWN);
	print_stop(out, cluster, tree, tree->reducer);
}

static void print_job(FILE *out, const struct route_report *report, u32 index)
{
	const struct route_job *job = &report->plan->jobs[index];
	u32 sharing = 0;

	fputc('\n', out);
	if (report->plan->job_count > 1) {
		fprintf(out, "job %s: %s Gbit/s\n", job->name,
			ina_number_text(job->gbps, 4));
		print_limit(out, report, "  bottleneck",
			    route_report_bottleneck(report, index));
	}
	for (u32 i = 0; i < job->tree_count; i++)
		if (job->trees[i].columns && sharing++ < TREES_SHOWN)
			print_tree(out, report->cluster, job, &job->trees[i]);
	if (sharing > TREES_SHOWN)
		fprintf(out, "  and %u more reducers; --json has them all\n",
			sharing - TREES_SHOWN);
	if (sharing < job->tree_count)
		fprintf(out, "  reducers without a share: %u\n",
			job->tree_count - sharing);
}

void route_report_print(FILE *out, const struct route_report *report)
{
	const struct route_answer *answer = report->answer;

	fprintf(out, "%-11s %s Gbit/s from each worker%s\n", "rate",
		ina_number_text(route_report_gbps(report), 4),
		report->plan->job_count > 1 ? " of the slowest job" : "");
	if (answer && isfinite(answer->bound_gbps))
		fprintf(out, "%-11s %s Gbit/s; the plan reaches %.1f%% of it\n",
			"bound", ina_number_text(answer->bound_gbps, 4),
			100 * answer->gbps / answer->bound_gbps);
	else if (answer)
		fprintf(out, "%-11s none, as some ways have no limit\n",
			"bound");
	print_limits(out, report);
	if (!answer)
		return;
	print_baselines(out, answer);
	for (u32 i = 0; i < report->plan->job_count; i++)
		print_job(out, report, i);
}
