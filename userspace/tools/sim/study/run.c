// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs a study and measures it. */

#include <math.h>
#include <stdlib.h>

#include <tools/sim/cluster/build.h>
#include <tools/sim/cluster/join.h>
#include <tools/sim/cluster/usage.h>
#include <tools/sim/config/check.h>
#include <tools/sim/net/events.h>
#include <tools/sim/net/network.h>
#include <tools/sim/net/random.h>
#include <util/must.h>

#include "lanes.h"
#include "rank.h"
#include "run.h"

#define FIRST_INTERVAL (8 * INA_US)
#define EVENTS_BETWEEN_CALLS (1 << 18)
#define SECOND 1e9

struct run {
	struct sim *sim;
	struct study_result *result;
	u64 interval, sample_at;
	double slots; /* in all endpoints */
	double held_time[STUDY_JOBS_MAX]; /* at the last sample */
};

/* Sends a background packet. The handler's node argument is the flow's @index. */
static void send_background(struct sim *sim, u32 index, struct sim_packet *none)
{
	const struct study_background *flow = &sim->study->background[index];
	u32 len = sim->scenario.mtu - ina_overhead(true);
	double gap =
		8 * sim_wire_bytes(sizeof(struct ina_hdr) + len) / flow->gbps;
	double chance = (1 + sim_random(sim, 1 << 30)) / (double)(1 << 30);

	if (flow->stop && sim->now >= SIM_EPOCH + flow->stop)
		return;
	sim_send_header(sim, flow->from, flow->to, &(struct ina_hdr){}, len);
	sim_schedule(sim, sim->now + llround(-gap * log(chance)),
		     send_background, index, NULL);
}

static void describe_job(struct sim *sim, u32 index)
{
	const struct study_job *plan = &sim->study->job[index];
	struct sim_job *job = &sim->job[index];

	job->ranks = plan->workers + plan->reducers;
	job->dedicated = plan->reducers;
	job->tenancy = plan->tenancy;
	job->working = plan->workers;
	job->token = (sim_random(sim, 1ULL << 48) + 1) * STUDY_JOBS_MAX + index;
	ina_ranks_fill(&job->joined, job->ranks);
	for (u32 i = 0; i < plan->layers; i++) {
		const struct study_layer *layer = &plan->layer[i];

		job->forward += layer->forward;
		job->computation += layer->forward + layer->backward;
		job->communication += 8 * layer->bytes / sim->scenario.gbps;
	}
}

static void set_links(struct sim *sim, const struct study_network *network)
{
	for (u32 i = sim->hosts; i < sim->root; i++) {
		double gbps = i < sim->hosts + network->one_armed ?
				      network->one_armed_gbps :
				      network->uplink_gbps;

		sim_link_init(sim, &sim->node[i].up, gbps ?: network->gbps);
		sim_link_init(sim, &sim->node[i].down, gbps ?: network->gbps);
	}
	/* Only switches mark. */
	for (u32 i = 0; i < sim->hosts; i++)
		sim->node[i].up.mark_at = INFINITY;
}

/* @study has a job for each lane of @given. */
static struct sim *build(const struct study *study, const struct study *given)
{
	const struct study_network *network = &study->network;
	struct sim *sim = sim_begin(&(struct sim_scenario){
		.seed = study->seed,
		.jobs = study->jobs,
		.racks = network->racks,
		.slots = network->slots,
		/* As in inad's workers: a window of results for each of a few flows. */
		.results = INA_WINDOW_MAX * ina_min(study->jobs, 16),
		.one_armed = network->one_armed,
		.gbps = network->gbps,
		.delay = network->round_trip / 4,
		.queue = network->queue,
		.ecn_queue = network->ecn_queue,
		.mtu = network->mtu,
		.faults.loss = network->loss,
		.policy = study->policy,
		.tune = study->tune,
	});

	sim->study = study;
	for (u32 i = 0; i < study->jobs; i++)
		describe_job(sim, i);
	sim_build(sim);
	sim_join_lanes(sim, given);
	set_links(sim, network);
	for (u32 i = 0; i < study->jobs; i++) {
		sim_tables(sim, i);
		/*
		 * Endless jobs do not count, so the run ends with the last of the
		 * others.
		 */
		sim->running += !!study->job[i].iterations;
	}
	sim->running = sim->running ?: 1;
	for (u32 node = 0; node < sim->hosts; node++)
		sim_rank_new(sim, node);
	for (u32 i = 0; i < study->backgrounds; i++)
		sim_schedule(sim, SIM_EPOCH + study->background[i].start,
			     send_background, i, NULL);
	return sim;
}

/* Merges samples in pairs when the series is full, and doubles the interval. */
static void halve_series(struct run *run)
{
	for (u32 job = 0; job < run->sim->study->jobs; job++) {
		struct study_sample *sample = run->result->job[job].sample;

		for (u32 i = 0; i < STUDY_SAMPLES_MAX / 2; i++) {
			float earlier = sample[2 * i].slot_share;

			sample[i] = sample[2 * i + 1];
			sample[i].slot_share =
				(sample[i].slot_share + earlier) / 2;
		}
	}
	run->result->samples /= 2;
	run->interval *= 2;
}

static void take_sample(struct run *run)
{
	struct study_result *result = run->result;
	struct sim *sim = run->sim;

	for (u32 i = 0; i < sim->study->jobs; i++) {
		const struct ina_windows *windows =
			&sim->node[sim->job[i].first].rank->flow->windows;
		double held = sim_held_time(sim, &sim->job[i]);

		result->job[i].sample[result->samples] = (struct study_sample){
			(float)windows->link / INA_ONE,
			(float)windows->aggregator / INA_ONE,
			(held - run->held_time[i]) / run->interval / run->slots,
		};
		run->held_time[i] = held;
	}
	if (++result->samples == STUDY_SAMPLES_MAX)
		halve_series(run);
	run->sample_at += run->interval;
}

static double share_done(const struct sim *sim)
{
	const struct study *study = sim->study;
	double least = 1, bytes = 0, got = 0;

	for (u32 i = 0; i < study->jobs; i++) {
		const struct sim_job *job = &sim->job[i];

		if (!study->job[i].iterations)
			continue;
		bytes += job->communication * study->network.gbps / 8 *
			 study->job[i].iterations;
		got += sim->node[job->first].rank->flow->count.bytes;
	}
	least = fmin(least, got / fmax(bytes, 1));
	if (!study->duration)
		return least;
	return fmax(least, (double)(sim->now - SIM_EPOCH) / study->duration);
}

/* False if @progress stopped it. */
static bool advance(struct run *run, study_progress *progress, void *context)
{
	struct sim *sim = run->sim;
	u64 end = SIM_EPOCH + (sim->study->duration ?: STUDY_TIME_MAX);

	while (sim->running) {
		if (!sim_step(sim, ina_min(run->sample_at, end))) {
			sim->now = ina_min(run->sample_at, end);
			if (sim->now == run->sample_at)
				take_sample(run);
			if (sim->now == end)
				break;
		} else if (progress && !(sim->events % EVENTS_BETWEEN_CALLS) &&
			   !progress(context, (sim->now - SIM_EPOCH) / SECOND,
				     share_done(sim))) {
			return false;
		}
	}
	return true;
}

static void measure_job(const struct run *run, u32 index)
{
	struct study_job_result *result = &run->result->job[index];
	const struct study_job *plan = &run->sim->study->job[index];
	const struct sim *sim = run->sim;
	const struct sim_job *job = &sim->job[index];
	double span =
		(double)(job->end_at ?: sim->now) - SIM_EPOCH - plan->start;
	double bytes = 0, fragments = 0, merged = 0;

	result->iterations = ~0U;
	for (u32 i = 0; i < plan->workers; i++) {
		const struct sim_rank *rank = sim->node[job->first + i].rank;

		result->iterations =
			ina_min(result->iterations, rank->iteration);
		bytes += rank->flow->count.bytes;
		fragments += rank->flow->count.fragments;
		merged += rank->flow->count.merged;
	}
	result->finished = job->end_at;
	if (span <= 0)
		return;
	result->completion_s = span / SECOND;
	result->gbps = 8 * bytes / plan->workers / span;
	result->merged = merged / fmax(fragments, 1);
	result->most_slots = job->most_held;
	result->slot_share = (job->end_at ? job->held_time_at_end :
					    sim_held_time(sim, job)) /
			     span / run->slots;
}

static void measure(const struct run *run, const struct study *given)
{
	struct study_result *result = run->result;
	const struct sim *sim = run->sim;
	double span = fmax(sim->now - SIM_EPOCH, 1), sum = 0, squares = 0;
	u32 jobs = given->jobs;

	for (u32 i = 0; i < sim->study->jobs; i++) {
		measure_job(run, i);
		result->slot_use +=
			sim_held_time(sim, &sim->job[i]) / span / run->slots;
	}
	study_add_up_lanes(given, result);
	for (u32 i = 0; i < jobs; i++) {
		sum += result->job[i].gbps;
		squares += result->job[i].gbps * result->job[i].gbps;
		result->mean_completion_s += result->job[i].completion_s / jobs;
	}
	result->jain = squares ? sum * sum / jobs / squares : 1;
	result->simulated_s = span / SECOND;
	result->sample_s = run->interval / SECOND;
	result->events = sim->events;
	result->drops = sim->drops;
	result->switched = sim_switch_counters(sim);
}

static bool all_open(const struct sim *sim, char error[STUDY_ERROR_BYTES])
{
	for (u32 node = 0; node < sim->hosts; node++) {
		const struct ina_flow *flow = sim->node[node].rank->flow;

		if (flow->state == INA_STATE_OPEN)
			continue;
		snprintf(
			error, STUDY_ERROR_BYTES,
			"job %s: rank %u got no result for %u ms; raise timeout_ms",
			sim->study->job[sim->node[node].job].name, flow->rank,
			flow->tune.timeout_ms);
		return false;
	}
	return true;
}

struct study_result *study_run(const struct study *study,
			       study_progress *progress, void *context,
			       char error[STUDY_ERROR_BYTES])
{
	struct run run = { .interval = FIRST_INTERVAL,
			   .sample_at = SIM_EPOCH + FIRST_INTERVAL };
	struct study *split;
	bool ended;

	if (!study_check(study, error))
		return NULL;
	split = study_split_lanes(study);
	run.sim = build(split, study);
	run.result = must_alloc(1, sizeof(*run.result));
	run.slots = fmax(study_all_slots(&study->network), 1);
	ended = advance(&run, progress, context);
	if (!ended)
		snprintf(error, STUDY_ERROR_BYTES, "the run was stopped");
	if (ended && all_open(run.sim, error)) {
		measure(&run, study);
	} else {
		free(run.result);
		run.result = NULL;
	}
	for (u32 node = 0; node < run.sim->hosts; node++)
		sim_rank_free(run.sim->node[node].rank);
	sim_end(run.sim);
	study_free(split);
	return run.result;
}
