// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "replay.h"
#include "meter.h"
#include "plan/place/state/fgd.h"
#include "plan/place/state/placer.h"

#define PROGRESS_STEPS 200

struct running {
	double end;
	struct place_job job;
	struct placement placement;
};

struct replay {
	const struct trace *trace;
	const struct replay_options *options;
	struct placer *placer;
	/* Never takes a job; tells whether one can ever fit. */
	struct placer *empty;
	struct meter meter;
	double now, last; /* @last: the latest time that the trace names */
	struct running **heap; /* ordered by end time */
	u32 running;
	char *error;
};

static void push(struct replay *replay, struct running *job)
{
	struct running **heap = replay->heap;
	u32 at = replay->running++;

	for (; at && heap[(at - 1) / 2]->end > job->end; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = job;
}

static struct running *pop(struct replay *replay)
{
	struct running **heap = replay->heap, *first = heap[0];
	struct running *last = heap[--replay->running];
	u32 at = 0;

	for (u32 child = 1; child < replay->running; child = 2 * at + 1) {
		child += child + 1 < replay->running &&
			 heap[child + 1]->end < heap[child]->end;
		if (last->end <= heap[child]->end)
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = last;
	return first;
}

static void update_gauges(struct replay *replay, const struct running *job,
			  int sign)
{
	struct place_usage usage = placer_usage(replay->placer);
	const double *traffic = job->placement.cost.traffic;
	double *gauges = replay->meter.gauges;

	gauges[REPLAY_HOSTS] = usage.hosts;
	gauges[REPLAY_GPUS] = usage.gpus;
	gauges[REPLAY_FRAGMENTATION] = usage.fragmentation;
	for (u32 tier = 0; tier < 2; tier++)
		gauges[REPLAY_TRAFFIC + tier] = fmax(
			gauges[REPLAY_TRAFFIC + tier] + sign * traffic[tier],
			0);
}

static void advance(struct replay *replay, double time)
{
	replay->now = fmax(replay->now, time);
	meter_advance(&replay->meter,
		      replay->now - replay->trace->jobs[0].submit);
}

static void end_jobs(struct replay *replay, double until)
{
	while (replay->running && replay->heap[0]->end <= until) {
		struct running *job = pop(replay);

		advance(replay, job->end);
		placer_release(replay->placer, &job->job, &job->placement);
		update_gauges(replay, job, -1);
		placement_free(&job->placement);
		free(job);
	}
}

/* Places @job on an empty cluster. Sets *@hosts to the hosts that it takes there. */
static int could_fit(struct replay *replay, const struct place_job *job,
		     u32 *hosts)
{
	struct placement placement;
	int err = place(replay->empty, replay->options->policy, job, &placement,
			replay->error);

	*hosts = placement.cost.hosts;
	placement_free(&placement);
	return err;
}

/* Advances time until @job fits. The queue is FIFO, so later jobs wait too. */
static int wait_for_room(struct replay *replay, struct running *job, bool large)
{
	bool checked = large && replay->options->compact;
	int err = checked ? could_fit(replay, &job->job, &job->job.max_hosts) :
			    0;
	u32 hosts;

	while (!err) {
		err = place(replay->placer, replay->options->policy, &job->job,
			    &job->placement, replay->error);
		if (err != -ENOSPC || replay->trace->timeless ||
		    !replay->running)
			break;
		err = checked ? 0 : could_fit(replay, &job->job, &hosts);
		checked = true;
		if (!err)
			end_jobs(replay, replay->heap[0]->end);
	}
	return err;
}

static struct place_job job_of(const struct replay_options *options,
			       const struct trace_job *row)
{
	return (struct place_job){
		.gpus = row->gpus,
		.milli = row->milli,
		.max_hosts = row->one_host,
		.collective = options->collective,
		.gbps = options->gbps,
		.cpus = row->cpus / (row->gpus ?: 1),
		.memory_mib = row->memory_mib / (row->gpus ?: 1),
		.gpu_types = row->gpu_types,
	};
}

static int start_job(struct replay *replay, const struct trace_job *row)
{
	struct replay_result *result = replay->meter.result;
	struct running *job = must_alloc(1, sizeof(*job));
	bool large = row->gpus >= result->large_gpus;
	int err;

	job->job = job_of(replay->options, row);
	err = wait_for_room(replay, job, large);
	if (err) {
		free(job);
		return err;
	}
	job->end = replay->now + (isinf(row->duration) ?
					  replay->last - row->submit :
					  row->duration);
	placer_take(replay->placer, &job->job, &job->placement);
	update_gauges(replay, job, 1);
	result->peak_given = fmax(result->peak_given,
				  placer_usage(replay->placer).gpus_given);
	meter_add_wait(&replay->meter, replay->now - row->submit, large);
	result->traffic_per_job += job->placement.cost.traffic[0];
	push(replay, job);
	return 0;
}

static int run_jobs(struct replay *replay)
{
	const struct replay_options *options = replay->options;
	u32 count = replay->trace->count;

	for (u32 i = 0; i < count; i++) {
		const struct trace_job *job = &replay->trace->jobs[i];
		int err;

		if (options->progress && i % (count / PROGRESS_STEPS + 1) == 0)
			options->progress(options->context, (double)i / count);
		end_jobs(replay, fmax(replay->now, job->submit));
		advance(replay, job->submit);
		err = start_job(replay, job);
		if (err && err != -ENOSPC)
			return err;
		replay->meter.result->refused += !!err;
		if (err && options->refused)
			options->refused(options->context, job, replay->error);
	}
	return 0;
}

static double last_time(const struct trace *trace)
{
	double last = trace->jobs[trace->count - 1].submit + trace->timeless;

	for (u32 i = 0; i < trace->count; i++)
		if (isfinite(trace->jobs[i].duration))
			last = fmax(last, trace->jobs[i].submit +
						  trace->jobs[i].duration);
	return last;
}

static void expect_jobs(struct replay *replay, const struct trace *workload)
{
	struct place_job *jobs = must_alloc(workload->count, sizeof(*jobs));

	for (u32 i = 0; i < workload->count; i++)
		jobs[i] = job_of(replay->options, &workload->jobs[i]);
	placer_expect(replay->placer, jobs, workload->count,
		      replay->options->seed);
	free(jobs);
}

/* @trace has the jobs of @workload, or those that were drawn from it. */
static int run_trace(const struct cluster *cluster, const struct trace *trace,
		     const struct trace *workload,
		     const struct replay_options *options,
		     struct replay_result *result, char *error)
{
	struct replay replay = {
		.trace = trace,
		.options = options,
		.placer = placer_new(cluster, true),
		.empty = placer_new(cluster, true),
		.meter.result = result,
		.now = trace->jobs[0].submit,
		.last = last_time(trace),
		.heap = must_alloc(trace->count, sizeof(struct running *)),
		.error = error,
	};
	u32 most = 1;
	int err;

	for (u32 i = 0; i < cluster->hosts; i++)
		most = ina_max(most, cluster->nodes[i].gpus);
	*result = (struct replay_result){
		.policy = options->policy,
		.large_gpus = options->large_gpus ?: most,
	};
	if (options->policy == PLACE_FGD)
		expect_jobs(&replay, workload);
	err = run_jobs(&replay);
	end_jobs(&replay, INFINITY);
	meter_finish(&replay.meter);
	result->hosts_bound = result->mean[REPLAY_GPUS] / most;
	free(replay.heap);
	placer_free(replay.empty);
	placer_free(replay.placer);
	return err;
}

int replay_run(const struct cluster *cluster, const struct trace *trace,
	       const struct replay_options *options,
	       struct replay_result *result, char error[PLAN_ERROR_BYTES])
{
	const struct trace *jobs = trace;
	struct trace drawn = {};
	double gpus = 0;
	int err = 0;

	for (u32 i = 0; i < cluster->hosts; i++)
		gpus += cluster->nodes[i].drained ? 0 : cluster->nodes[i].gpus;
	if (options->load) {
		err = trace_sample(trace, options->load * gpus, options->seed,
				   &drawn, error);
		jobs = &drawn;
	}
	err = err ?: run_trace(cluster, jobs, trace, options, result, error);
	if (!err && gpus)
		result->peak_given_percent = 100 * result->peak_given / gpus;
	free(drawn.jobs);
	return err;
}
