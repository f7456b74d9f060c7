// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <search.h>

#include <inad/inad.h>
#include <util/must.h>

#include "job.h"

struct job_list jobs;
u32 job_count;
static struct ina_timer update_timer;
static void *tree;

void jobs_on_change(void (*update)(struct ina_timer *timer))
{
	update_timer.fire = update;
}

struct job *job_find(u64 token)
{
	struct job **found = tfind(&token, &tree, compare_u64);

	return found ? *found : NULL;
}

void job_changed(struct job *job)
{
	job->changed = true;
	ina_timer_by(&update_timer, ina_now_ns());
}

struct job *job_create(u64 token, u32 tenant)
{
	struct job *job;

	if (job_count == JOBS_MAX)
		return NULL;
	job = must_alloc(1, sizeof(*job));
	job->fast.token = token;
	job->tenant = tenant;
	if (!tsearch(job, &tree, compare_u64)) {
		free(job);
		return NULL;
	}
	TAILQ_INIT(&job->leases);
	job->ports = -1;
	LIST_INSERT_HEAD(&jobs, job, link);
	job_count++;
	return job;
}

void job_destroy(struct job *job)
{
	tdelete(job, &tree, compare_u64);
	LIST_REMOVE(job, link);
	free(job->layouts);
	free(job);
	job_count--;
}

u32 job_children(const struct job *job, bool unplanned)
{
	const struct lease *lease;
	u32 count = 0;

	TAILQ_FOREACH(lease, &job->leases, link)
		count += !lease->parent && !(unplanned && lease->join.plan);
	return count;
}

struct lease *lease_find(struct job *job, const struct ina_addr *addr,
			 bool parent)
{
	struct lease *lease;

	TAILQ_FOREACH(lease, &job->leases, link)
		if (lease->parent == parent &&
		    (parent || ina_addr_equal(&lease->join.addr, addr)))
			return lease;
	return NULL;
}

struct ina_hop lease_hop(const struct lease *lease)
{
	struct ina_hop hop = { lease->join.addr, lease->via };

	memcpy(&hop.link.local, lease->addrs.to.ip, sizeof(hop.link.local));
	return hop;
}
