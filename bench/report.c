// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The outcome of a comparison. The text is made from the JSON. */
#include <cli/print.h>
#include <stdlib.h>

#include "compare.h"

static int by_value(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static json_t *summarize(const struct comparison *comparison,
			 struct series *series)
{
	unsigned int n = comparison->repeats;
	double *time = series->time_us, bits = 8.0 * (double)comparison->size,
	       median;
	json_t *side, *times = json_array();

	for (unsigned int i = 0; i < n; i++)
		json_array_append_new(times, json_real(time[i]));
	qsort(time, n, sizeof(*time), by_value);
	median = (time[(n - 1) / 2] + time[n / 2]) / 2;
	side = json_pack("{sf sf sf sf so}", "time_us", median, "algbw_gbps",
			 bits / median / 1e3, "algbw_gbps_min",
			 bits / time[n - 1] / 1e3, "algbw_gbps_max",
			 bits / time[0] / 1e3, "times_us", times);
	json_object_del(series->last, "results");
	json_object_del(series->last, "ranks");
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

static double number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static const char *text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static double percent(const json_t *counters, const char *part,
		      const char *whole)
{
	return 100 * number(counters, part) / (number(counters, whole) ?: 1);
}

static void print_side(const char *name, const json_t *side)
{
	const json_t *counters = json_object_get(side, "counters");

	printf("%-17s %9.1f %9.1f %9.1f %9.1f  ", name,
	       number(side, "time_us") / 1e3, 1e3 * number(side, "algbw_gbps"),
	       1e3 * number(side, "algbw_gbps_min"),
	       1e3 * number(side, "algbw_gbps_max"));
	if (counters)
		printf("rank 0: owner %s, %.0f%% sent by XDP, %.0f%% merged\n",
		       text(side, "owner"),
		       percent(counters, "sent_xdp", "sent"),
		       percent(counters, "merged", "fragments"));
	else
		printf("%s, %s, TCP %s: the best of %zu trials\n",
		       text(side, "algorithm"),
		       json_is_true(json_object_get(side, "eager")) ?
			       "eager" :
			       "rendezvous",
		       text(side, "congestion_control"),
		       json_array_size(json_object_get(side, "trials")));
}

static void print_text(const struct comparison *comparison,
		       const json_t *document)
{
	const json_t *baseline = json_object_get(document, "baseline");
	const char *name = text(baseline, "library") ?: "ina, no switch";
	const struct lab_config *lab = &comparison->lab;

	printf("Sum of %g KiB of float32 on %u ranks in %u rack%s; switch: %s\n",
	       (double)comparison->size / 1024, lab->ranks, lab->racks,
	       lab->racks > 1 ? "s" : "", text(document, "switch"));
	printf("Emulated links on one machine: ");
	if (lab->rate)
		printf("%g Mbit/s", (double)lab->rate / 1e6);
	else
		printf("unshaped");
	printf(", MTU %u, %g%% loss. Median of %u.\n", lab->mtu,
	       100 * number(document, "loss"), comparison->repeats);
	printf("%-17s %9s %9s %9s %9s\n", "", "ms", "Mbit/s", "slowest",
	       "fastest");
	print_side("ina", json_object_get(document, "ina"));
	print_side(name, baseline);
	printf("Speed of ina over %s: %.2f times\n", name,
	       number(document, "ratio"));
}

void report(const struct comparison *comparison, struct series *ina,
	    struct series *baseline)
{
	const struct lab_config *lab = &comparison->lab;
	json_t *ours = summarize(comparison, ina);
	json_t *theirs = summarize(comparison, baseline);
	json_t *document = json_pack(
		"{ss si si so sf si so sI si so so sf}", "links",
		"emulated on one machine", "ranks", lab->ranks, "racks",
		lab->racks, "rate_gbps",
		lab->rate ? json_real((double)lab->rate / 1e9) : json_null(),
		"loss", (double)lab->loss / LAB_LOSS_ALL, "mtu", lab->mtu,
		"switch", describe_switch(lab), "size",
		(json_int_t)comparison->size, "repeats", comparison->repeats,
		"ina", ours, "baseline", theirs, "ratio",
		number(theirs, "time_us") / number(ours, "time_us"));

	if (comparison->json)
		cli_print_json(document);
	else
		print_text(comparison, document);
}
