// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "report.h"
#include <tools/draw/svg.h>

#define SETTING_BYTES 160

enum plot {
	LINK_WINDOW,
	AGGREGATOR_WINDOW,
	SLOTS_HELD,
	PLOTS
};

static bool all_finished(const struct report *report)
{
	for (u32 i = 0; i < report->study->jobs; i++)
		if (!report->result->job[i].finished)
			return false;
	return true;
}

static void describe(const struct study *study, char text[SETTING_BYTES])
{
	snprintf(text, SETTING_BYTES,
		 "policy %s, seed %llu, %u slots, %g Gbit/s, round trip %g us",
		 study_policies[study->policy].name,
		 (unsigned long long)study->seed, study->network.slots,
		 study->network.gbps, study->network.round_trip / 1e3);
}

static int letters(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

static void print_jobs(FILE *out, const struct report *report)
{
	const struct study *study = report->study;
	int width = strlen("job");

	for (u32 i = 0; i < study->jobs; i++)
		width = ina_max(width, letters(study->job[i].name));
	fprintf(out, "%-*s  %7s  %10s  %13s  %7s  %6s  %10s  %6s\n", width,
		"job", "workers", "iterations", "completion ms", "Gbit/s",
		"slots", "most slots", "merged");
	for (u32 i = 0; i < study->jobs; i++) {
		const struct study_job_result *result = &report->result->job[i];
		const struct study_job *job = &study->job[i];

		fprintf(out,
			"%s%*s  %7u  %10u  %13.3f%c %7.2f  %5.1f%%  %10u  %5.1f%%\n",
			job->name, width - letters(job->name), "", job->workers,
			result->iterations, result->completion_s * 1e3,
			result->finished ? ' ' : '+', result->gbps,
			result->slot_share * 100, result->most_slots,
			result->merged * 100);
	}
	if (!all_finished(report))
		fputs("+ not finished when the run ended\n", out);
}

void report_print(FILE *out, const struct report *report)
{
	const struct study_result *result = report->result;
	char setting[SETTING_BYTES];

	describe(report->study, setting);
	fprintf(out, "Simulated: %s\n%s\n\n", report->scenario, setting);
	print_jobs(out, report);
	fprintf(out, "\nsimulated time   %.3f ms\n", result->simulated_s * 1e3);
	fprintf(out, "mean completion  %.3f%s ms\n",
		result->mean_completion_s * 1e3,
		all_finished(report) ? "" : "+");
	fprintf(out, "slot use         %.1f%%\n", result->slot_use * 100);
	fprintf(out, "fairness         %.3f (Jain's index of the rates)\n",
		result->jain);
	fprintf(out, "collisions       %llu of %llu contributions\n",
		(unsigned long long)result->switched.collisions,
		(unsigned long long)result->switched.contributions);
	fprintf(out, "evictions        %llu\n",
		(unsigned long long)result->switched.evictions);
	fprintf(out, "queue drops      %llu\n",
		(unsigned long long)result->drops);
}

#define PUT(object, key, type, value) \
	json_object_set_new(object, key, json_##type(value))

static json_t *job_json(const struct study_job *job,
			const struct study_job_result *result)
{
	json_t *object = json_object();
	struct study_layer sum = {};

	for (u32 i = 0; i < job->layers; i++) {
		sum.bytes += job->layer[i].bytes;
		sum.forward += job->layer[i].forward;
		sum.backward += job->layer[i].backward;
	}
	PUT(object, "name", string, job->name);
	PUT(object, "workers", integer, job->workers);
	PUT(object, "reducers", integer, job->reducers);
	PUT(object, "gradient_bytes", integer, sum.bytes);
	PUT(object, "forward_s", real, sum.forward / 1e9);
	PUT(object, "backward_s", real, sum.backward / 1e9);
	PUT(object, "finished", boolean, result->finished);
	PUT(object, "iterations", integer, result->iterations);
	PUT(object, "completion_s", real, result->completion_s);
	PUT(object, "gbps", real, result->gbps);
	PUT(object, "slot_share", real, result->slot_share);
	PUT(object, "most_slots", integer, result->most_slots);
	PUT(object, "merged_share", real, result->merged);
	return object;
}

json_t *report_json(const struct report *report)
{
	json_t *object = json_object(), *counters = json_object();
	const struct study_result *result = report->result;
	const struct study *study = report->study;
	json_t *jobs = json_array();

	for (u32 i = 0; i < study->jobs; i++)
		json_array_append_new(jobs, job_json(&study->job[i],
						     &result->job[i]));
#define PUT_COUNTER(name, text) \
	PUT(counters, #name, integer, result->switched.name);
	INA_SWITCH_COUNTERS(PUT_COUNTER)
	PUT(object, "scenario", string, report->scenario);
	PUT(object, "policy", string, study_policies[study->policy].name);
	PUT(object, "seed", integer, study->seed);
	PUT(object, "slots", integer, study->network.slots);
	PUT(object, "simulated_s", real, result->simulated_s);
	PUT(object, "mean_completion_s", real, result->mean_completion_s);
	PUT(object, "slot_use", real, result->slot_use);
	PUT(object, "jain_index", real, result->jain);
	PUT(object, "queue_drops", integer, result->drops);
	json_object_set_new(object, "jobs", jobs);
	json_object_set_new(object, "switch", counters);
	return object;
}

struct curves {
	double ms[STUDY_SAMPLES_MAX], all_slots[STUDY_SAMPLES_MAX];
	double y[PLOTS][STUDY_JOBS_MAX][STUDY_SAMPLES_MAX];
	struct svg_series series[PLOTS][1 + STUDY_JOBS_MAX];
};

static void trace_job(struct curves *curves, const struct report *report,
		      u32 job)
{
	const struct study_result *result = report->result;

	for (u32 i = 0; i < result->samples; i++) {
		const struct study_sample *sample = &result->job[job].sample[i];

		curves->y[LINK_WINDOW][job][i] = sample->link_window;
		curves->y[AGGREGATOR_WINDOW][job][i] =
			sample->aggregator_window;
		curves->y[SLOTS_HELD][job][i] = sample->slot_share * 100;
		curves->all_slots[i] += sample->slot_share * 100;
	}
	for (u32 plot = 0; plot < PLOTS; plot++)
		curves->series[plot][1 + job] = (struct svg_series){
			.name = report->study->job[job].name,
			.x = curves->ms,
			.y = curves->y[plot][job],
			.count = result->samples,
		};
}

void report_draw(FILE *out, const struct report *report)
{
	struct svg_panel panels[PLOTS] = {
		[LINK_WINDOW] = { "Link window", .y_label = "fragments" },
		[AGGREGATOR_WINDOW] = { "Aggregator window",
					.y_label = "fragments" },
		[SLOTS_HELD] = { "Slots held", .y_label = "% of all slots" },
	};
	struct curves *curves = calloc(1, sizeof(*curves));
	const struct study_result *result = report->result;
	char setting[SETTING_BYTES];

	if (!curves)
		abort();
	for (u32 i = 0; i < result->samples; i++)
		curves->ms[i] = (i + 1) * result->sample_s * 1e3;
	for (u32 job = 0; job < report->study->jobs; job++)
		trace_job(curves, report, job);
	curves->series[SLOTS_HELD][0] = (struct svg_series){
		.name = "all jobs",
		.x = curves->ms,
		.y = curves->all_slots,
		.count = result->samples,
		.guide = true,
	};
	for (u32 plot = 0; plot < PLOTS; plot++) {
		bool total = plot == SLOTS_HELD;

		panels[plot].x_label = "simulated time (ms)";
		panels[plot].series = curves->series[plot] + !total;
		panels[plot].count = report->study->jobs + total;
	}
	describe(report->study, setting);
	svg_write(out, &(struct svg_plot){ report->scenario, setting, panels,
					   PLOTS });
	free(curves);
}
