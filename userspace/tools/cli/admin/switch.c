// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina switch */
#include <errno.h>
#include <string.h>

#include <tools/cli/show.h>
#include <tools/console/args.h>
#include <tools/operate/daemon.h>
#include <tools/operate/report.h>

#include "admin.h"

static const char help[] =
	"Usage: ina switch [--json]\n"
	"\n"
	"On a switch endpoint, shows its jobs with their members and neighbours, its\n"
	"workers, slots and counters. On a host, shows its endpoints and the result of\n"
	"the last join at each; 'ina doctor' tests them again. Needs a running inad.\n";

static void print_tenancy(const json_t *job)
{
	json_t *tenancy = json_object_get(job, "tenancy");
	char quota[32] = "no quota";

	if (number_at(tenancy, "quota"))
		snprintf(quota, sizeof(quota), "quota %lld",
			 number_at(tenancy, "quota"));
	if (json_is_integer(json_object_get(job, "uid")))
		show_line(
			"  user %s, weight %lld, %s, priority up to %lld; holds %lld slots",
			cell_user(number_at(job, "uid")).text,
			number_at(tenancy, "weight"), quota,
			number_at(tenancy, "priority_max"),
			number_at(job, "slots_held"));
}

static void print_job(const json_t *job)
{
	const char *reason = text_at(job, "no_xdp");
	json_t *each;
	size_t i;

	show_line("job %lld: ranks %s of %lld, merged in %s%s%s",
		  number_at(job, "job"),
		  cell_ranks(json_object_get(job, "members")).text,
		  number_at(job, "size"),
		  strcmp(text_at(job, "datapath"), "xdp") ?
			  "userspace" :
			  "XDP, and floats in userspace",
		  *reason ? ": " : "", reason);
	print_tenancy(job);
	if (*text_at(job, "plan"))
		show_line("  follows plan %s", text_at(job, "plan"));
	json_array_foreach(json_object_get(job, "neighbours"), i, each)
		show_line("  %-6s %-21s lease %.1f s, ranks %s",
			  text_at(each, "kind"), text_at(each, "address"),
			  number_at(each, "lease_ms") / 1e3,
			  cell_ranks(json_object_get(each, "ranks")).text);
}

static void print_switch(const json_t *merging)
{
	json_t *jobs = json_object_get(merging, "jobs"), *job;
	size_t i;

	show_line("workers: %lld, each with up to %lld MiB",
		  number_at(merging, "workers"),
		  number_at(merging, "worker_memory_mib"));
	show_line("slots: %lld in use; each worker has %lld",
		  number_at(merging, "slots_in_use"),
		  number_at(merging, "slots"));
	show_line("packets: %s",
		  cell_numbers(json_object_get(merging, "counters")).text);
	show_line("joins: %s",
		  cell_numbers(json_object_get(merging, "joins")).text);
	if (!json_array_size(jobs))
		show_line("No jobs.");
	json_array_foreach(jobs, i, job)
		print_job(job);
}

static void print_peer(const char *role, const json_t *peer)
{
	double links = json_real_value(json_object_get(peer, "capacity"));
	const char *reason = text_at(peer, "reason");
	char capacity[32] = "", age[48] = "";

	if (links > 0)
		snprintf(capacity, sizeof(capacity), ", capacity %g", links);
	if (!strcmp(text_at(peer, "joins"), "acknowledged"))
		snprintf(age, sizeof(age), ", last %.1f s ago",
			 number_at(peer, "acknowledged_ms_ago") / 1e3);
	show_line("%s %s%s: joins %s%s%s%s", role, text_at(peer, "address"),
		  capacity, text_at(peer, "joins"), age, *reason ? ": " : "",
		  reason);
}

static void print_report(json_t *report)
{
	json_t *endpoints = json_object_get(report, "endpoints"), *each;
	json_t *merging = json_object_get(report, "switch");
	json_t *parent = json_object_get(report, "parent");
	size_t i;

	json_array_foreach(json_object_get(report, "interfaces"), i, each)
		show_line("interface %s: %s, MTU %lld, XDP %s%s%s",
			  text_at(each, "name"),
			  flag_at(each, "up") ? "up" : "down",
			  number_at(each, "mtu"), text_at(each, "xdp"),
			  *text_at(each, "reason") ? ": " : "",
			  text_at(each, "reason"));
	json_array_foreach(json_object_get(report, "names"), i, each)
		show_line("name %s: %zu addresses%s%s", text_at(each, "name"),
			  json_array_size(json_object_get(each, "addresses")),
			  *text_at(each, "reason") ? "; cannot resolve it: " :
						     "",
			  text_at(each, "reason"));
	json_array_foreach(endpoints, i, each)
		print_peer("endpoint", each);
	if (json_is_object(parent))
		print_peer("parent", parent);
	json_array_foreach(json_object_get(report, "plans"), i, each)
		show_line("plan %s: for jobs on its %zu hosts",
			  text_at(each, "id"),
			  json_array_size(json_object_get(each, "hosts")));
	if (json_is_object(merging))
		print_switch(merging);
	else if (!json_array_size(endpoints))
		show_line("This host has no switch endpoint.");
}

int switch_main(int argc, char **argv)
{
	static const struct option options[] = { CLI_JSON_OPTION,
						 CLI_LAST_OPTIONS };
	char error[INA_ERROR_BYTES];
	bool json = false;
	json_t *report;

	while (cli_option(argc, argv, ":", options, help) >= 0)
		json = true;
	cli_no_operands(argc, argv);
	report = switch_report(error);
	if (!report)
		return show_failure(EIO, error);
	show_report(report, json, print_report);
	return 0;
}
