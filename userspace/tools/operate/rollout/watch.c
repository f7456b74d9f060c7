// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <plan/route/check/check.h>
#include <tools/operate/report.h>
#include <util/must.h>

#include "monitor.h"
#include "rollout.h"
#include "translate.h"
#include "watch.h"

/* An inad counts as down after it has missed so many polls in a row. */
#define MISSED_POLLS_MAX 2
/* A change of background load below this share of the link's rate is ignored. */
#define LOAD_STEP 0.1
/*
 * Background load is capped at this share, so that no link drops out of the
 * plan.
 */
#define LOAD_MOST 0.99
/*
 * A change of plan costs a few round trips, so it must be this many times
 * faster.
 */
#define GAIN_LEAST 1.1

static struct cluster *cluster_of(const struct watch *watch)
{
	return watch->monitor.rollout->cluster;
}

int watch_open(struct watch *watch, struct rollout *rollout,
	       const struct route_request *request, struct route_plan *plan,
	       char error[PLAN_ERROR_BYTES])
{
	const struct cluster *cluster = rollout->cluster;
	struct link_monitor *monitor = &watch->monitor;
	int err;

	*watch = (struct watch){ .request = *request, .plan = plan };
	err = link_monitor_open(monitor, rollout, plan, error);
	watch->aggregate_gbps = must_alloc(monitor->count, sizeof(double));
	watch->load = must_alloc(cluster->link_count, sizeof(*watch->load));
	for (u32 i = 0; i < monitor->count; i++)
		watch->aggregate_gbps[i] =
			cluster->nodes[monitor->calls[i].node].aggregate_gbps;
	for (u32 i = 0; i < cluster->link_count; i++)
		for (u32 side = 0; side < 2; side++)
			watch->load[i][side].given_gbps =
				cluster->links[i].background_gbps[side];
	return err;
}

void watch_close(struct watch *watch)
{
	link_monitor_close(&watch->monitor);
	route_plan_free(watch->plan);
	json_decref(watch->report);
	free(watch->aggregate_gbps);
	free(watch->load);
}

/*
 * Stops merging at a node whose inad is down, until it is back. It still
 * forwards.
 */
static void note_failures(struct watch *watch, json_t *causes)
{
	const struct link_monitor *monitor = &watch->monitor;

	for (u32 i = 0; i < monitor->count; i++) {
		const struct remote_call *call = &monitor->calls[i];
		struct cluster_node *node =
			&cluster_of(watch)->nodes[call->node];
		u32 missed_polls = monitor->nodes[i].missed_polls;

		if (missed_polls == MISSED_POLLS_MAX && node->aggregate_gbps) {
			node->aggregate_gbps = 0;
			json_array_append_new(causes,
					      json_sprintf("%s does not answer",
							   node->name));
		} else if (!missed_polls &&
			   node->aggregate_gbps != watch->aggregate_gbps[i]) {
			node->aggregate_gbps = watch->aggregate_gbps[i];
			json_array_append_new(causes, json_sprintf("%s is back",
								   node->name));
		}
	}
}

static double *measured_gbps(const struct watch *watch,
			     const struct route_limit *limit)
{
	const struct cluster *cluster = cluster_of(watch);
	u32 link;

	if (limit->kind != ROUTE_LINK)
		return NULL;
	link = cluster_find_link(cluster, limit->node, limit->to);
	return &watch->monitor.gbps[link][cluster->links[link].ends[1] ==
					  limit->node];
}

/*
 * Subtracts a job's own traffic from the measured rates. A job loads all its
 * links in the plan's proportions, so the lowest ratio of measured to planned
 * rate tells how fast it runs. Links on one of several equally short paths are
 * left out of that ratio, since the job may not be using them.
 */
static void subtract_job(struct watch *watch, struct route_job *job)
{
	struct route_plan alone = { watch->plan->routing, job, 1 };
	char error[PLAN_ERROR_BYTES];
	struct route_loads loads;
	double speed = NAN, *gbps;

	route_check(cluster_of(watch), &alone, &loads, error);
	for (u32 i = 0; i < loads.count; i++) {
		gbps = measured_gbps(watch, &loads.limits[i]);
		if (gbps && !loads.limits[i].tied)
			speed = fmin(speed, *gbps / loads.limits[i].gbps);
	}
	for (u32 i = 0; i < loads.count; i++) {
		gbps = measured_gbps(watch, &loads.limits[i]);
		if (gbps)
			*gbps -= speed * loads.limits[i].gbps;
	}
	free(loads.limits);
}

/* Updates a link's background load, but only as far as the last two polls agree. */
static void note_load(struct watch *watch, u32 index, u32 side, json_t *causes)
{
	const struct cluster *cluster = cluster_of(watch);
	struct cluster_link *link = &cluster->links[index];
	struct link_load *known = &watch->load[index][side];
	double before = known->foreign_gbps,
	       now = watch->monitor.gbps[index][side];
	double held = link->background_gbps[side], load;

	if (isnan(now) || isinf(link->gbps))
		return;
	known->foreign_gbps = now;
	load = fmin(fmax(held, fmin(before, now)), fmax(before, now));
	load = fmax(fmin(load, LOAD_MOST * link->gbps), known->given_gbps);
	if (fabs(load - held) < LOAD_STEP * link->gbps)
		return;
	link->background_gbps[side] = load;
	json_array_append_new(
		causes,
		json_sprintf(
			"link %s -> %s carries %.3g Gbit/s of other traffic",
			cluster->nodes[link->ends[side]].name,
			cluster->nodes[link->ends[!side]].name, load));
}

static void note_loads(struct watch *watch, json_t *causes)
{
	for (u32 i = 0; i < watch->plan->job_count; i++)
		subtract_job(watch, &watch->plan->jobs[i]);
	for (u32 i = 0; i < cluster_of(watch)->link_count; i++)
		for (u32 side = 0; side < 2; side++)
			note_load(watch, i, side, causes);
}

/*
 * The slowest job's rate under the present plan, or 0 if that is no longer
 * valid.
 */
static double present_gbps(const struct watch *watch)
{
	char error[PLAN_ERROR_BYTES];
	struct route_loads loads;
	double gbps = INFINITY;

	if (route_check(cluster_of(watch), watch->plan, &loads, error) ==
	    -EINVAL)
		return 0;
	for (u32 i = 0; i < watch->plan->job_count; i++)
		gbps = fmin(gbps, watch->plan->jobs[i].gbps);
	if (loads.count)
		gbps *= loads.limits->limit_gbps / loads.limits->gbps;
	free(loads.limits);
	return gbps;
}

static int solve(const struct watch *watch, bool from_present,
		 struct route_answer *answer, char *error)
{
	struct route_demand demands[ROUTE_JOBS_MAX];
	struct route_request request = watch->request;
	u32 *reducers = must_alloc(watch->plan->job_count,
				   ROUTE_REDUCERS_MAX * sizeof(u32));
	u32 used = 0;
	int err;

	for (u32 i = 0; i < watch->plan->job_count; i++) {
		const struct route_job *job = &watch->plan->jobs[i];

		demands[i] = (struct route_demand){ job->name, job->workers,
						    reducers + used,
						    job->worker_count,
						    job->tree_count };
		for (u32 tree = 0; tree < job->tree_count; tree++)
			reducers[used++] = job->trees[tree].reducer;
	}
	request.jobs = demands;
	request.job_count = watch->plan->job_count;
	request.routing = watch->plan->routing;
	request.previous = from_present ? watch->plan : NULL;
	err = route_solve(cluster_of(watch), &request, answer, error);
	free(reducers);
	return err;
}

static int apply(struct watch *watch, json_t *event, char *error)
{
	json_t *report =
		rollout_apply(watch->monitor.rollout, watch->plan, error);

	if (!report)
		return -EINVAL;
	json_decref(watch->report);
	watch->report = report;
	watch->just_applied = true;
	json_object_set(event, "applied", report);
	return 0;
}

static int plan_again(struct watch *watch, json_t *event, char *error)
{
	double before = present_gbps(watch);
	struct route_answer answer;
	int err = solve(watch, before > 0, &answer, error);

	put(event, "rate_before", json_real(before) ?: json_null());
	if (err)
		return err;
	if (answer.gbps <= GAIN_LEAST * before) {
		route_plan_free(answer.plan);
		return 0;
	}
	route_plan_free(watch->plan);
	watch->plan = answer.plan;
	return apply(watch, event, error);
}

/* Notes each inad that has lost the plan, as by a reboot. True if there is one. */
static bool note_lost_plans(const struct watch *watch, json_t *causes)
{
	const struct link_monitor *monitor = &watch->monitor;
	u8 *roles = rollout_roles(cluster_of(watch), watch->plan);
	size_t before = json_array_size(causes);

	for (u32 i = 0; i < monitor->count; i++) {
		u32 node = monitor->calls[i].node;

		if (roles[node] && monitor->nodes[i].last &&
		    !rollout_is_installed(watch->report,
					  monitor->nodes[i].last))
			json_array_append_new(
				causes,
				json_sprintf(
					"%s lacks the plan",
					cluster_of(watch)->nodes[node].name));
	}
	free(roles);
	return json_array_size(causes) > before;
}

static bool all_answer(const struct watch *watch)
{
	u8 *roles = rollout_roles(cluster_of(watch), watch->plan);
	bool all = true;

	for (u32 i = 0; i < watch->monitor.count; i++)
		if (roles[watch->monitor.calls[i].node])
			all &= !watch->monitor.nodes[i].missed_polls;
	free(roles);
	return all;
}

json_t *watch_round(struct watch *watch)
{
	json_t *causes = json_array();
	json_t *event = json_pack("{so sn sn sn}", "causes", causes,
				  "rate_before", "applied", "error");
	char error[PLAN_ERROR_BYTES];
	int err = 0;

	link_monitor_poll(&watch->monitor);
	/*
	 * While an inad is down, rerouted traffic would look like background
	 * load.
	 */
	if (!watch->just_applied && all_answer(watch))
		note_loads(watch, causes);
	watch->just_applied = false;
	note_failures(watch, causes);
	if (json_array_size(causes))
		err = plan_again(watch, event, error);
	if (!err && !watch->just_applied && note_lost_plans(watch, causes))
		err = apply(watch, event, error);
	if (err)
		put(event, "error", text_or_null(error));
	if (json_array_size(causes))
		return event;
	json_decref(event);
	return NULL;
}
