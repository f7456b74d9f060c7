// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>

#include <tools/operate/report.h>

#include "apply_print.h"

void rollout_print(FILE *out, const json_t *report, const char *verb)
{
	json_int_t done = number_at(report, "done");
	const json_t *each;
	size_t i;

	json_array_foreach(json_object_get(report, "plans"), i, each)
		fprintf(out, "plan %s: job %s at %.4g Gbit/s\n",
			text_at(each, "id"), text_at(each, "job"),
			json_number_value(json_object_get(each, "rate")));
	if (*text_at(report, "overload"))
		fprintf(out, "the network will not give that rate: %s\n",
			text_at(report, "overload"));
	json_array_foreach(json_object_get(report, "nodes"), i, each) {
		fprintf(out, "  %-16s %-16s %s", text_at(each, "name"),
			text_at(each, "address"),
			flag_at(each, "done") ? "done" : "FAILED");
		if (number_at(each, "flows"))
			fprintf(out, ", running flows under a plan: %lld",
				number_at(each, "flows"));
		fputc('\n', out);
	}
	fprintf(out, "%lld of %lld inads %s\n", done,
		done + number_at(report, "failed"), verb);
	fflush(out);
}

void rollout_warn(const json_t *report)
{
	const json_t *node;
	size_t i;

	json_array_foreach(json_object_get(report, "nodes"), i, node)
		if (!flag_at(node, "done"))
			warnx("%s (%s): %s", text_at(node, "name"),
			      text_at(node, "address"),
			      text_at(node, "reason"));
}

void rollout_print_event(FILE *out, const json_t *event)
{
	const json_t *applied = json_object_get(event, "applied"), *cause;
	size_t i;

	json_array_foreach(json_object_get(event, "causes"), i, cause)
		fprintf(out, "%s\n", json_string_value(cause));
	if (*text_at(event, "error"))
		fprintf(out, "cannot plan again: %s\n",
			text_at(event, "error"));
	if (json_is_object(applied))
		rollout_print(out, applied, "took the plan");
	else
		fputs("the plan stays\n", out);
	fflush(out);
	rollout_warn(applied);
}
