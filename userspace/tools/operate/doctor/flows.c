// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <tools/operate/local/jobs.h>
#include <tools/operate/report.h>

#include "finding.h"
#include "flows.h"

static void check_flow(struct doctor *doctor, const json_t *flow)
{
	json_int_t job = number_at(flow, "job"), rank = number_at(flow, "rank");
	const char *slow = text_at(flow, "no_fast_path");

	if (!flag_at(flow, "answers")) {
		add_finding(doctor, NOTE,
			    "rank %lld of job %lld does not answer", rank, job);
		set_cure(doctor, "see whether process %lld is stopped",
			 number_at(flow, "pid"));
	}
	if (flag_at(flow, "fast_path_dropped")) {
		add_finding(
			doctor, NOTE,
			"rank %lld of job %lld has dropped its fast path, and runs on sockets",
			rank, job);
		set_cure(doctor, "fix what is reported of its interface");
	} else if (*slow && fast_path_is_forced(doctor)) {
		add_finding(doctor, NOTE,
			    "rank %lld of job %lld has no fast path: %s", rank,
			    job, slow);
		set_cure(doctor,
			 "fix that; the job gets one at its next start");
	}
}

static void check_load(struct doctor *doctor, const json_t *flow,
		       const json_t *endpoint)
{
	const char *address = text_at(endpoint, "address");
	double carried = json_real_value(json_object_get(endpoint, "carried"));

	if (!flag_at(endpoint, "overstated"))
		return;
	add_finding(
		doctor, NOTE,
		"%s carries about %.2g host links for job %lld, where the config expects %.2g; the job now sends %.0f%% of its fragments by it",
		address, carried, number_at(flow, "job"),
		json_real_value(json_object_get(endpoint, "expected")),
		100 * json_real_value(json_object_get(endpoint, "share")));
	set_cure(
		doctor,
		"if it is one-armed, give its link's rate in host links on every host, as in endpoint = %s capacity=%.2g; else look at its CPU load and its other jobs",
		address, carried);
}

static void check_lists(struct doctor *doctor, const json_t *flow)
{
	json_t *ranks = json_object_get(flow, "differing_ranks");
	size_t count = json_array_size(ranks);

	if (!count)
		return;
	add_finding(
		doctor, NOTE,
		"in job %lld, the hosts of rank 0 and rank %lld list different endpoints (%zu of %lld ranks differ from rank 0), so less is merged",
		number_at(flow, "job"),
		json_integer_value(json_array_get(ranks, 0)), count,
		number_at(flow, "size"));
	set_cure(
		doctor,
		"give every host the same endpoint lines, and reload inad; ina job show %lld names the ranks",
		number_at(flow, "job"));
}

/* All ranks of a job report the same about its endpoints, so one flow is enough. */
static void check_job(struct doctor *doctor, const json_t *flow)
{
	json_t *endpoint;
	size_t i;

	check_lists(doctor, flow);
	json_array_foreach(json_object_get(flow, "endpoints"), i, endpoint)
		check_load(doctor, flow, endpoint);
}

void check_flows(struct doctor *doctor)
{
	char error[INA_ERROR_BYTES];
	json_t *report = doctor->host ? jobs_report(NULL, error) : NULL, *flow;
	const json_t *last = NULL;
	size_t i;

	json_array_foreach(json_object_get(report, "flows"), i, flow) {
		check_flow(doctor, flow);
		if (!last || number_at(last, "job") != number_at(flow, "job"))
			check_job(doctor, flow);
		last = flow;
	}
	json_decref(report);
}
