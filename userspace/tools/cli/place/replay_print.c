// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The report of ina place replay. */
#include <stdlib.h>

#include <tools/console/print.h>

#include "replay_print.h"

/* JSON key, label, decimals, and the field of struct replay_result. */
#define FIGURES(X)                                                            \
	X("jobs_refused", "jobs that did not fit", 0, refused)                \
	X("mean_hosts_used", "mean hosts in use", 2, mean[REPLAY_HOSTS])      \
	X("mean_hosts_bound", "  bound: GPUs / largest host", 2, hosts_bound) \
	X("peak_hosts_used", "peak hosts in use", 0, peak_hosts)              \
	X("mean_gpus_used", "mean GPUs in use", 2, mean[REPLAY_GPUS])         \
	X("peak_gpus_used", "peak GPUs in use", 0, peak_gpus)                 \
	X("peak_gpus_given", "  with shares as fractions", 2, peak_given) \
	X("peak_percent_given", "  in % of all GPUs", 2, peak_given_percent) \
	X("mean_fragmentation", "mean fragmentation", 4,                      \
	  mean[REPLAY_FRAGMENTATION])                                         \
	X("mean_traffic", "mean traffic between hosts", 2,                    \
	  mean[REPLAY_TRAFFIC])                                               \
	X("traffic_per_job", "  for each job", 3, traffic_per_job)            \
	X("mean_rack_traffic", "mean traffic between racks", 2,               \
	  mean[REPLAY_RACK_TRAFFIC])                                          \
	X("mean_wait_s", "mean wait (s)", 1, waits.mean)                      \
	X("large_jobs", "large jobs", 0, large_waits.jobs)                    \
	X("large_mean_wait_s", "  mean wait (s)", 1, large_waits.mean)        \
	X("large_p95_wait_s", "  95th percentile (s)", 1, large_waits.p95)    \
	X("large_max_wait_s", "  longest (s)", 1, large_waits.most)           \
	X("duration_s", "first job to last end (s)", 1, seconds)

static json_t *assumptions(const struct replay_report *report)
{
	const struct replay_options *options = &report->options;
	const struct trace *trace = &report->trace;
	json_t *list = json_array();

#define X(name, text)                       \
	if (trace->name)                    \
		json_array_append_new(list, \
				      json_sprintf("%s: %u.", text, trace->name));
	TRACE_NOTES(X)
#undef X
	json_array_append_new(
		list,
		json_sprintf(
			"Traces give no model sizes, so every job runs %s on a model of one size, the unit of traffic.",
			place_collective_names[options->collective]));
	json_array_append_new(
		list,
		json_string(
			options->load ?
				"Jobs come in random order, and then are drawn again, up to the load. None ends, and one that does not fit is turned away." :
			trace->timeless ?
				"The trace has no times: jobs come a second apart and never end, and one that does not fit is turned away." :
				"Jobs start in the order of submission, and run as long as they did, wherever they are placed."));
	json_array_append_new(
		list,
		json_sprintf("A job of %u GPUs or more is large, and %s.",
			     report->results->large_gpus,
			     options->compact ?
				     "waits until it need not be scattered" :
				     "is scattered if need be (see --compact)"));
	return list;
}

static json_t *number_json(double number, int decimals)
{
	return decimals ? json_real(number) : json_integer(number);
}

static json_t *result_json(const struct replay_result *result)
{
	json_t *object = json_pack("{s:s}", "policy",
				   place_policy_names[result->policy]);

#define X(key, label, decimals, field) \
	json_object_set_new(object, key, number_json(result->field, decimals));
	FIGURES(X)
#undef X
	return object;
}

static json_t *report_json(const struct replay_report *report)
{
	const struct trace *trace = &report->trace;
	json_t *rows = json_pack("{s:i}", "read", trace->rows);
	json_t *policies = json_array(), *document;

#define X(name, text) json_object_set_new(rows, #name, json_integer(trace->name));
	TRACE_NOTES(X)
#undef X
	document = json_pack("{s:i,s:o}", "jobs", trace->count, "rows", rows);
	for (u32 i = 0; i < report->count; i++)
		json_array_append_new(policies,
				      result_json(&report->results[i]));
	if (report->count == 1)
		json_object_update(document, json_array_get(policies, 0));
	else
		json_object_set(document, "policies", policies);
	json_decref(policies);
	json_object_set_new(document, "assumptions", assumptions(report));
	return document;
}

static void print_figures(const struct replay_result *results, u32 count)
{
	printf("%-28s", "");
	for (u32 i = 0; i < count; i++)
		printf(" %10s", place_policy_names[results[i].policy]);
#define X(key, label, decimals, field)  \
	printf("\n%-28s", label);       \
	for (u32 i = 0; i < count; i++) \
		printf(" %10.*f", decimals, (double)results[i].field);
	FIGURES(X)
#undef X
	puts("\n");
}

void place_print_replay(const struct replay_report *report, bool json)
{
	json_t *list;

	if (json) {
		cli_print_json(report_json(report));
		return;
	}
	printf("%u jobs from %u rows\n\n", report->trace.count,
	       report->trace.rows);
	print_figures(report->results, report->count);
	list = assumptions(report);
	for (size_t i = 0; i < json_array_size(list); i++)
		puts(json_string_value(json_array_get(list, i)));
	json_decref(list);
}
