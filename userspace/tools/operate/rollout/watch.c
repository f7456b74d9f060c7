// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include <plan/route/check.h>

#include "tools/operate/internal.h"
#include "watch.h"

/* Looks in a row that an inad has missed before it counts as gone. */
#define SILENCES_MAX 2
/* A change of background below this share of its link is noise. */
#define LOAD_STEP 0.1
/* The jobs get something of a link, however full it is. */
#define LOAD_MOST 0.99
/* A change of plan costs a few round trips, so it must gain this much. */
#define GAIN_LEAST 1.1

static struct cluster *cluster_of(const struct watch *watch)
{
	return watch->gauge.rollout->cluster;
}

int watch_open(struct watch *watch, struct rollout *rollout,
	       const struct route_request *request, struct route_plan *plan,
	       char error[PLAN_ERROR_BYTES])
{
	const struct cluster *cluster = rollout->cluster;
	struct gauge *gauge = &watch->gauge;
	int err;

	*watch = (struct watch){ .request = *request, .plan = plan };
	err = gauge_open(gauge, rollout, plan, error);
	watch->aggregate_gbps = must_alloc(gauge->count, sizeof(double));
	watch->way = must_alloc(cluster->link_count, sizeof(*watch->way));
	for (u32 i = 0; i < gauge->count; i++)
		watch->aggregate_gbps[i] =
			cluster->nodes[gauge->errands[i].node].aggregate_gbps;
	for (u32 i = 0; i < cluster->link_count; i++)
		for (u32 side = 0; side < 2; side++)
			watch->way[i][side].given_gbps =
				cluster->links[i].background_gbps[side];
	return err;
}

void watch_close(struct watch *watch)
{
	gauge_close(&watch->gauge);
	route_plan_free(watch->plan);
	json_decref(watch->report);
	free(watch->aggregate_gbps);
	free(watch->way);
}

/* A switch whose inad is gone still forwards. */
static void note_failures(struct watch *watch, json_t *causes)
{
	const struct gauge *gauge = &watch->gauge;

	for (u32 i = 0; i < gauge->count; i++) {
		const struct errand *errand = &gauge->errands[i];
		struct cluster_node *node =
			&cluster_of(watch)->nodes[errand->node];
		u32 silences = gauge->nodes[i].silences;

		if (silences == SILENCES_MAX && node->aggregate_gbps) {
			node->aggregate_gbps = 0;
			json_array_append_new(causes,
					      json_sprintf("%s does not answer",
							   node->name));
		} else if (!silences &&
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
	return &watch->gauge.gbps[link]
				 [cluster->links[link].ends[1] == limit->node];
}

/*
 * Takes a job's own traffic out of what was measured. It loads all its links in
 * the plan's proportions, so the one that carries least for its part tells how
 * fast the job runs. A link that it only may cross tells nothing.
 */
static void subtract_job(struct watch *watch, struct route_job *job)
{
	struct route_plan alone = { watch->plan->routing, job, 1 };
	char error[PLAN_ERROR_BYTES];
	struct route_loads loads;
	double pace = NAN, *gbps;

	route_check(cluster_of(watch), &alone, &loads, error);
	for (u32 i = 0; i < loads.count; i++) {
		gbps = measured_gbps(watch, &loads.limits[i]);
		if (gbps && !loads.limits[i].tied)
			pace = fmin(pace, *gbps / loads.limits[i].gbps);
	}
	for (u32 i = 0; i < loads.count; i++) {
		gbps = measured_gbps(watch, &loads.limits[i]);
		if (gbps)
			*gbps -= pace * loads.limits[i].gbps;
	}
	free(loads.limits);
}

/* Only what two looks in a row agree on is believed. */
static void note_way(struct watch *watch, u32 index, u32 side, json_t *causes)
{
	const struct cluster *cluster = cluster_of(watch);
	struct cluster_link *link = &cluster->links[index];
	struct watched_way *way = &watch->way[index][side];
	double before = way->foreign_gbps, now = watch->gauge.gbps[index][side];
	double held = link->background_gbps[side], load;

	if (isnan(now) || isinf(link->gbps))
		return;
	way->foreign_gbps = now;
	load = fmin(fmax(held, fmin(before, now)), fmax(before, now));
	load = fmax(fmin(load, LOAD_MOST * link->gbps), way->given_gbps);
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
			note_way(watch, i, side, causes);
}

/* What the slowest job gets by the plan in force; 0 if that cannot be followed. */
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
		rollout_apply(watch->gauge.rollout, watch->plan, error);

	if (!report)
		return -EINVAL;
	json_decref(watch->report);
	watch->report = report;
	watch->unsettled = true;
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

/* After a reboot, say. Returns whether there is one. */
static bool note_forgetful(const struct watch *watch, json_t *causes)
{
	const struct gauge *gauge = &watch->gauge;
	u8 *roles = rollout_roles(cluster_of(watch), watch->plan);
	size_t before = json_array_size(causes);

	for (u32 i = 0; i < gauge->count; i++) {
		u32 node = gauge->errands[i].node;

		if (roles[node] && gauge->nodes[i].last &&
		    !rollout_held(watch->report, gauge->nodes[i].last))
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

	for (u32 i = 0; i < watch->gauge.count; i++)
		if (roles[watch->gauge.errands[i].node])
			all &= !watch->gauge.nodes[i].silences;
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

	gauge_look(&watch->gauge);
	/* What goes round a dead inad would be taken for others' traffic. */
	if (!watch->unsettled && all_answer(watch))
		note_loads(watch, causes);
	watch->unsettled = false;
	note_failures(watch, causes);
	if (json_array_size(causes))
		err = plan_again(watch, event, error);
	if (!err && !watch->unsettled && note_forgetful(watch, causes))
		err = apply(watch, event, error);
	if (err)
		put(event, "error", text_or_null(error));
	if (json_array_size(causes))
		return event;
	json_decref(event);
	return NULL;
}
