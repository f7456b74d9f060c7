// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Builds the JSON report. The text report is printed from that. */
#include <tools/console/print.h>
#include <stdlib.h>
#include <string.h>

#include "../common/median.h"
#include "launch.h"
#include "report.h"

static json_t *summarize(const struct comparison *comparison,
			 struct series *series)
{
	unsigned int n = comparison->repeats;
	double *time = series->time_us, bits = 8.0 * (double)comparison->size,
	       median;
	json_t *side, *times = json_array();

	for (unsigned int i = 0; i < n; i++)
		json_array_append_new(times, json_real(time[i]));
	median = sort_for_median(time, n);
	side = json_pack("{sf sf sf sf so}", "time_us", median, "algbw_gbps",
			 bits / median / 1e3, "algbw_gbps_min",
			 bits / time[n - 1] / 1e3, "algbw_gbps_max",
			 bits / time[0] / 1e3, "times_us", times);
	json_object_set_new(side, "cpu_us",
			    json_real(sort_for_median(series->cpu_us, n)));
	median = sort_for_median(series->switch_gbps, n);
	if (median)
		json_object_set_new(side, "switch_gbps_per_core",
				    json_real(median));
	json_object_del(series->last, "results");
	json_object_del(series->last, "ranks");
	json_object_del(series->last, "collective");
	json_object_del(series->last, "zeros");
	json_object_update(side, series->last);
	return side;
}

static json_t *describe_switch(const struct lab_config *lab)
{
	const char *mode = lab_switch_names[lab->switch_mode];

	if (lab->switch_mode == LAB_SWITCH_NONE)
		return json_string(mode);
	if (lab->one_armed)
		return json_sprintf("%s, %u one-armed", mode, lab->one_armed);
	return json_sprintf("%s, in the forwarding path", mode);
}

static double percent(const json_t *counters, const char *part,
		      const char *whole)
{
	return 100 * number_of(counters, part) /
	       (number_of(counters, whole) ?: 1);
}

static void print_side(const json_t *side)
{
	const json_t *counters = json_object_get(side, "counters");
	const json_t *eager = json_object_get(side, "eager");

	printf("%-17s %9.3f %9.1f %9.1f %9.1f  ", text_of(side, "library"),
	       number_of(side, "time_us") / 1e3,
	       1e3 * number_of(side, "algbw_gbps"),
	       1e3 * number_of(side, "algbw_gbps_min"),
	       1e3 * number_of(side, "algbw_gbps_max"));
	if (counters) {
		printf("rank 0: owner %s, %.0f%% sent by XDP, %.0f%% merged\n",
		       text_of(side, "owner"),
		       percent(counters, "sent_xdp", "sent"),
		       percent(counters, "merged", "fragments"));
		return;
	}
	printf("%s, ", text_of(side, "algorithm"));
	if (number_of(side, "segment"))
		printf("segments of %g KiB, ",
		       number_of(side, "segment") / 1024);
	if (eager)
		printf("%s, ", json_is_true(eager) ? "eager" : "rendezvous");
	printf("TCP %s: the best of %zu trials\n",
	       text_of(side, "congestion_control") ?: "as set",
	       json_array_size(json_object_get(side, "trials")));
}

static void print_impairments(const struct comparison *comparison)
{
	const struct lab_config *lab = &comparison->lab;

	if (slowest_rate(comparison) != lab->rate)
		printf(", the slowest %g",
		       (double)slowest_rate(comparison) / 1e6);
	if (lab->delay_ns || lab->jitter_ns)
		printf(", %g ms long, give or take %g",
		       (double)lab->delay_ns / 1e6,
		       (double)lab->jitter_ns / 1e6);
	if (lab->reorder)
		printf(", %g%% late by %g ms",
		       100.0 * lab->reorder / LAB_SHARE_ALL,
		       (double)lab->lateness_ns / 1e6);
	if (lab->queue)
		printf(", queues of %u packets", lab->queue);
	if (lab->single_frames)
		printf(", offloads off");
}

static void print_network(const struct comparison *comparison,
			  const json_t *document)
{
	const struct lab_config *lab = &comparison->lab;

	if (comparison->hosts) {
		printf("On the hosts %s.", comparison->hosts);
		return;
	}
	printf("Emulated links on one machine: ");
	if (lab->rate)
		printf("%g Mbit/s", (double)lab->rate / 1e6);
	else
		printf("unshaped");
	print_impairments(comparison);
	printf(", MTU %u, %g%% loss, %u rack%s; switch: %s.", lab->mtu,
	       100 * number_of(document, "loss"), lab->racks,
	       lab->racks > 1 ? "s" : "", text_of(document, "switch"));
}

static void print_text(const struct comparison *comparison,
		       const json_t *document)
{
	static const char *const titles[BENCH_COLLECTIVES] = {
		"Sum", "Broadcast", "Sum to one rank"
	};
	const json_t *baselines = json_object_get(document, "baselines");
	const json_t *best = json_object_get(document, "baseline");
	const json_t *ina = json_object_get(document, "ina");

	printf("%s of %g KiB of %s on %u ranks, the median of %u.",
	       titles[comparison->collective], (double)comparison->size / 1024,
	       text_of(document, "type"), comparison->lab.ranks,
	       comparison->repeats);
	if (comparison->zeros)
		printf(" %g%% are zeros.", 100 * comparison->zeros);
	if (comparison->narrow)
		printf(" The peer sums float16.");
	if (comparison->precision)
		printf(" ina's words have %s bits%s.", comparison->precision,
		       strcmp(comparison->precision, "16") ?
			       "" :
			       ", which is lossy");
	putchar('\n');
	print_network(comparison, document);
	printf("\n%-17s %9s %9s %9s %9s\n", "", "ms", "Mbit/s", "slowest",
	       "fastest");
	print_side(ina);
	for (size_t i = 0; i < json_array_size(baselines); i++)
		print_side(json_array_get(baselines, i));
	if (best)
		printf("Speed of ina over %s: %.2f times\n",
		       text_of(best, "library"), number_of(document, "ratio"));
	if (number_of(document, "gloo_cpu_ratio"))
		printf("A host's CPU time for ina: %.2f of that for Gloo\n",
		       1 / number_of(document, "gloo_cpu_ratio"));
	if (number_of(ina, "switch_gbps_per_core") && !comparison->lab.rate)
		printf("The switch's workers take in %.1f Gbit/s for each core\n",
		       number_of(ina, "switch_gbps_per_core"));
}

static json_t *describe_case(const struct comparison *comparison)
{
	const struct lab_config *lab = &comparison->lab;
	json_t *document =
		json_pack("{si sI ss si ss sf}", "ranks", lab->ranks, "size",
			  (json_int_t)comparison->size, "type",
			  comparison->narrow ? "bfloat16" : "float32",
			  "repeats", comparison->repeats, "collective",
			  bench_collective_names[comparison->collective],
			  "zeros", comparison->zeros);

	if (comparison->precision)
		json_object_set_new(document, "precision",
				    json_integer(atoi(comparison->precision)));
	if (comparison->hosts) {
		json_object_set_new(document, "links", json_string("real"));
		return document;
	}
	json_object_update_new(
		document,
		json_pack("{ss si so sf si so}", "links",
			  "emulated on one machine", "racks", lab->racks,
			  "rate_gbps",
			  lab->rate ? json_real((double)lab->rate / 1e9) :
				      json_null(),
			  "loss", (double)lab->loss / LAB_SHARE_ALL, "mtu",
			  lab->mtu, "switch", describe_switch(lab)));
	json_object_update_new(document,
			       json_pack("{sb ss}", "offloads",
					 !lab->single_frames, "fast_path",
					 lab_fast_path_names[lab->fast_path]));
	json_object_update_new(
		document,
		json_pack("{sf sf sf sf so so}", "delay_ms",
			  (double)lab->delay_ns / 1e6, "jitter_ms",
			  (double)lab->jitter_ns / 1e6, "reorder",
			  (double)lab->reorder / LAB_SHARE_ALL, "reorder_ms",
			  (double)lab->lateness_ns / 1e6, "queue",
			  lab->queue ? json_integer(lab->queue) : json_null(),
			  "slowest_gbps",
			  lab->rate ?
				  json_real((double)slowest_rate(comparison) /
					    1e9) :
				  json_null()));
	return document;
}

void report(const struct comparison *comparison, struct series all[SIDES])
{
	json_t *ours = summarize(comparison, &all[SIDE_INA]);
	json_t *document = describe_case(comparison);
	json_t *baselines = json_array(), *best = NULL;

	json_object_set_new(ours, "library", json_string("ina"));
	for (enum side side = 0; side < SIDE_INA; side++) {
		json_t *theirs;

		if (!comparison->runs[side])
			continue;
		theirs = summarize(comparison, &all[side]);
		if (side == SIDE_NO_SWITCH)
			json_object_set_new(theirs, "library",
					    json_string("ina, no switch"));
		if (side == SIDE_GLOO)
			json_object_set_new(
				document, "gloo_cpu_ratio",
				json_real(number_of(theirs, "cpu_us") /
					  number_of(ours, "cpu_us")));
		json_array_append_new(baselines, theirs);
		if (!best ||
		    number_of(theirs, "time_us") < number_of(best, "time_us"))
			best = theirs;
	}
	json_object_set_new(document, "ina", ours);
	json_object_set_new(document, "baselines", baselines);
	if (best) {
		json_object_set(document, "baseline", best);
		json_object_set_new(document, "ratio",
				    json_real(number_of(best, "time_us") /
					      number_of(ours, "time_us")));
	}
	if (comparison->json)
		cli_print_json(document);
	else
		print_text(comparison, document);
}
