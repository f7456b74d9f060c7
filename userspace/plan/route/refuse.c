// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Requests that have no answer. */
#include <errno.h>

#include "model/hop.h"
#include "refuse.h"

static const char *name_of(const struct model *model, u16 peer)
{
	return model->cluster->nodes[model->peers[peer].node].name;
}

/* For a job of one worker, which would reduce everything itself. */
static bool works_alone(const struct route_demand *job)
{
	for (u32 i = 0; i < job->reducer_count; i++)
		if (job->reducers[i] == job->workers[0])
			return true;
	return !job->reducer_count;
}

int refuse_sizes(const struct route_request *request, char *error)
{
	u64 workers = 0, reducers = 0;

	if (!request->job_count || request->job_count > ROUTE_JOBS_MAX)
		return plan_explain(error, -EINVAL,
				    "%u jobs; plan 1 to %u together",
				    request->job_count, ROUTE_JOBS_MAX);
	for (u32 i = 0; i < request->job_count; i++) {
		const struct route_demand *job = &request->jobs[i];

		if (!job->worker_count ||
		    (job->worker_count == 1 && works_alone(job)))
			return plan_explain(
				error, -EINVAL,
				"job '%s' has nothing to route; give two workers, or a reducer on another host",
				job->name);
		workers += job->worker_count;
		reducers += job->reducer_count ?: job->worker_count;
	}
	if (workers > ROUTE_WORKERS_MAX || reducers > ROUTE_REDUCERS_MAX)
		return plan_explain(
			error, -EINVAL,
			"%llu workers and %llu reducers; the most are %u and %u",
			workers, reducers, ROUTE_WORKERS_MAX,
			ROUTE_REDUCERS_MAX);
	return 0;
}

static u32 workers_apart(struct model *model, const struct model_job *job,
			 u16 peer, u16 *first)
{
	const struct route_step *steps = model_steps(model, peer);
	u32 count = 0;

	for (u32 i = job->worker_count; i--;) {
		if (steps[model->peers[job->workers[i]].node].distance !=
		    CLUSTER_NONE)
			continue;
		*first = job->workers[i];
		count++;
	}
	return count;
}

/* If a worker and a reducer have no path, names the one that reaches fewer workers. */
int refuse_cut_off(struct model *model, char *error)
{
	for (u32 tree = 0; tree < model->tree_count; tree++) {
		const struct model_job *job = model_job_of(model, tree);
		u16 reducer = model->trees[tree].reducer, worker = 0, other;
		u32 apart = workers_apart(model, job, reducer, &worker);
		bool blame_worker;

		if (!apart)
			continue;
		blame_worker = apart <=
			       workers_apart(model, job, worker, &other);
		return plan_explain(
			error, -EINVAL,
			"%s '%s' is cut off: no path through switches joins it to '%s'; add its links to the cluster, or leave it out",
			blame_worker || model->trees[tree].reducer_works ?
				"worker" :
				"reducer",
			name_of(model, blame_worker ? worker : reducer),
			name_of(model, blame_worker ? reducer : worker));
	}
	return 0;
}
