// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <tools/cli/show.h>
#include <tools/operate/report.h>

#include "job_print.h"

static const char *state_of(const json_t *flow)
{
	return flag_at(flow, "answers") ?
		       text_at(json_object_get(flow, "info"), "state") :
		       "silent";
}

static void print_flow_row(const json_t *flow)
{
	json_t *endpoints = json_object_get(flow, "endpoints"), *endpoint;
	size_t i, used = 0;

	json_array_foreach(endpoints, i, endpoint)
		used += flag_at(endpoint, "in_use");
	show_line("%10lld %4lld %4lld %-10s %7lld %-6s %-10s %-4s %zu of %zu",
		  number_at(flow, "job"), number_at(flow, "rank"),
		  number_at(flow, "size"),
		  cell_user(number_at(flow, "uid")).text,
		  number_at(flow, "pid"), text_at(flow, "owner"),
		  state_of(flow), flag_at(flow, "fast_path") ? "yes" : "no",
		  used, json_array_size(endpoints));
}

static void print_job_line(const json_t *job)
{
	show_line(
		"job %lld: an administrator's, for %s; %lld ranks, rank 0 at %s",
		number_at(job, "job"), cell_user(number_at(job, "uid")).text,
		number_at(job, "size"), text_at(job, "root"));
}

void job_print_list(json_t *report)
{
	json_t *flows = json_object_get(report, "flows"), *each;
	size_t i;

	if (json_array_size(flows))
		show_line("%10s %4s %4s %-10s %7s %-6s %-10s %-4s %s", "JOB",
			  "RANK", "SIZE", "USER", "PID", "OWNER", "STATE",
			  "XDP", "ENDPOINTS");
	else
		show_line("No flows.");
	json_array_foreach(flows, i, each)
		print_flow_row(each);
	json_array_foreach(json_object_get(report, "jobs"), i, each)
		print_job_line(each);
	show_missing_inad(report);
}

static void print_tenancy(const json_t *of)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(of, "tenancy"), name, value)
		show_line("  tenancy    %s=%lld", name,
			  json_integer_value(value));
}

static void print_job(const json_t *job)
{
	const char *name;
	json_t *each;
	size_t i;

	print_job_line(job);
	print_tenancy(job);
	if (number_at(job, "mtu"))
		show_line("  mtu        %lld", number_at(job, "mtu"));
	json_array_foreach(json_object_get(job, "endpoints"), i, each) {
		double links =
			json_real_value(json_object_get(each, "capacity"));

		if (links > 0)
			show_line("  endpoint   %s, capacity %g",
				  text_at(each, "address"), links);
		else
			show_line("  endpoint   %s", text_at(each, "address"));
	}
	json_object_foreach(json_object_get(job, "tunables"), name, each)
		show_line("  tunable    %s=%lld", name,
			  json_integer_value(each));
}

static void print_info(const json_t *info)
{
	const char *name;
	json_t *value;

	show_line(
		"  fragments  of %lld bytes, %lld in flight; ring of %lld bytes",
		number_at(info, "payload_bytes"), number_at(info, "in_flight"),
		number_at(info, "ring_bytes"));
	show_line("  windows    link %lld, aggregator %lld, bound %lld",
		  number_at(info, "link_window"),
		  number_at(info, "aggregator_window"),
		  number_at(info, "window_bound"));
	show_line("  round trip %lld us, time-out %lld us",
		  number_at(info, "rtt_us"), number_at(info, "rto_us"));
	show_line("  awaits     %s",
		  cell_ranks(json_object_get(info, "awaited")).text);
	json_object_foreach(json_object_get(info, "counters"), name, value)
		if (json_integer_value(value))
			show_line("  %-18s %14lld", name,
				  json_integer_value(value));
}

static void print_endpoint(const json_t *endpoint)
{
	json_t *share = json_object_get(endpoint, "share");

	show_line("  endpoint   %s, %s%s", text_at(endpoint, "address"),
		  flag_at(endpoint, "in_use") ? "in use" : "not in use",
		  json_is_false(json_object_get(endpoint, "joined")) ?
			  ", not joined" :
			  "");
	if (share && flag_at(endpoint, "in_use"))
		show_line("             takes %.0f%% of the fragments",
			  100 * json_real_value(share));
	if (flag_at(endpoint, "overstated"))
		show_line(
			"             carries about %.2g host links, where the config expects %.2g",
			json_real_value(json_object_get(endpoint, "carried")),
			json_real_value(json_object_get(endpoint, "expected")));
}

static void print_flow(const json_t *flow)
{
	json_t *info = json_object_get(flow, "info"), *each;
	const json_t *differing = json_object_get(flow, "differing_ranks");
	bool fast = flag_at(flow, "fast_path");
	const char *why =
		text_at(flow, fast ? "why_fast_path" : "no_fast_path");
	size_t i;

	show_line("job %lld, rank %lld of %lld: %s", number_at(flow, "job"),
		  number_at(flow, "rank"), number_at(flow, "size"),
		  state_of(flow));
	show_line("  process    %lld of %s", number_at(flow, "pid"),
		  cell_user(number_at(flow, "uid")).text);
	show_line("  owner      %s", text_at(flow, "owner"));
	if (*text_at(flow, "address"))
		show_line("  address    %s", text_at(flow, "address"));
	show_line("  fast path  %s%s%s", fast ? "yes" : "no", *why ? ": " : "",
		  why);
	if (*text_at(flow, "no_switch"))
		show_line("  endpoint   none: %s", text_at(flow, "no_switch"));
	json_array_foreach(json_object_get(flow, "endpoints"), i, each)
		print_endpoint(each);
	if (json_array_size(differing))
		show_line(
			"  differing  ranks %s list other endpoints than rank 0",
			cell_ranks(differing).text);
	print_tenancy(flow);
	if (json_is_object(info))
		print_info(info);
}

void job_print_details(json_t *report)
{
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(report, "jobs"), i, each)
		print_job(each);
	json_array_foreach(json_object_get(report, "flows"), i, each)
		print_flow(each);
	show_missing_inad(report);
}
