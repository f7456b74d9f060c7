// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>

#include <inad/joins/member.h>
#include <inad/joins/members.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <inad/switch/worker/workers.h>
#include <inad/xdp/xdp.h>
#include <util/net/datagram.h>

#include "check.h"
#include "datapath.h"
#include "job.h"
#include "job_plan.h"
#include "lease.h"
#include "switch.h"
#include "tenant.h"

/* Adding a job to XDP waits for RCU. Updates yield after this long, so joins go on. */
#define UPDATE_BUDGET (5 * INA_MS)
/*
 * The least time between announcements of the job count. They go to every lease, and
 * one user can change the count constantly.
 */
#define COUNT_GAP (20 * INA_MS)

static void announce_job_count(struct ina_timer *unused);

static struct ina_timer count_timer = { .fire = announce_job_count };

static void take_parents_answer(struct member *member,
				const struct join_message *answer,
				const struct ina_addr *from)
{
	struct ina_datagram_addrs addrs = { .from = *from,
					    .to = member->claim.addr };
	struct job *job = container_of(member, struct job, upward);
	struct join_message beyond = {
		.addr = config.sw.parent,
		.ranks = answer->ranks,
	};
	struct ina_ranks all;

	if (answer->status)
		return;
	ina_ranks_fill(&all, job->size);
	ina_ranks_keep(&beyond.ranks, &all);
	memcpy(beyond.code, answer->code, sizeof(beyond.code));
	lease_renew(job, &beyond, &addrs, true);
}

static struct job *open_job(u64 token, u32 tenant)
{
	struct job *job = job_create(token, tenant);

	if (job)
		job->upward.answered = take_parents_answer;
	return job;
}

static void close_job(struct job *job)
{
	struct lease *parent = lease_find(job, NULL, true);

	log_job("job %u has left", job->number);
	member_leave(&job->upward);
	members_leave(&job->peers);
	datapath_remove(job);
	tenant_put(job->tenant);
	if (parent)
		check_leave(parent);
	free(parent);
	job_destroy(job);
}

struct job *job_admit(struct job *job, const struct join_message *join)
{
	int tenant = job ? tenant_name(job->tenant, join->uid, join->job) :
			   tenant_get(join->uid, join->job);

	if (tenant < 0)
		return NULL;
	job = job ?: open_job(join->token, tenant);
	if (!job) {
		tenant_put(tenant);
		return NULL;
	}
	job->tenant = tenant;
	job->number = join->job;
	job->size = join->size;
	job->dedicated = join->dedicated;
	job->payload = join->payload;
	job->uid = join->uid;
	job_changed(job);
	return job;
}

/*
 * Applies this switch's rules to what each child asks for, and takes the strictest
 * outcome. An adopted job keeps its tenancy until every child has joined again.
 */
static struct tenancy resolve_tenancy(struct job *job)
{
	struct tenancy tenancy = {};
	const struct lease *lease;
	bool whole = true;

	TAILQ_FOREACH(lease, &job->leases, link) {
		struct tenancy asked = lease->join.tenancy;

		/* Skip a plan's peer switches, which would echo old limits for ever. */
		if (lease->parent || (lease->join.plan && lease->join.height))
			continue;
		if (!lease->join.session) {
			whole = false;
			continue;
		}
		rules_apply(&config.rules, &asked, lease->join.uid,
			    lease->join.job);
		tenancy_tighten(&tenancy, &asked);
	}
	if (whole)
		job->tenancy = tenancy_in_force(&tenancy);
	return tenancy;
}

static void join_neighbours(struct job *job, const struct tenancy *tenancy)
{
	struct join_message claim = {
		.job = job->number,
		.token = job->fast.token,
		.size = job->size,
		.dedicated = job->dedicated,
		.payload = job->payload,
		.uid = job->uid,
		.tenancy = *tenancy,
	};
	struct lease *lease;
	struct route route;

	if (job->plan)
		member_leave(&job->upward);
	job_join_peers(job, &claim);
	if (job->plan || !config.sw.parent.port || !job->size ||
	    !job_children(job, true) ||
	    netns_route(own_netns, NULL, &config.sw.parent, &route)) {
		member_leave(&job->upward);
		return;
	}
	claim.addr = route.source;
	claim.addr.port = htons(config_port(INA_PORT_SWITCH));
	TAILQ_FOREACH(lease, &job->leases, link) {
		if (lease->parent || lease->join.plan)
			continue;
		ina_ranks_join(&claim.ranks, &lease->join.ranks);
		claim.height = ina_max(claim.height, lease->join.height + 1);
	}
	member_join(&job->upward, own_netns, &config.sw.parent, &claim);
}

static void update_job(struct job *job)
{
	struct tenancy tenancy = resolve_tenancy(job);
	struct lease *lease;

	job->changed = false;
	if (!job_children(job, false)) {
		close_job(job);
		return;
	}
	job_choose_plan(job);
	datapath_update(job);
	join_neighbours(job, &tenancy);
	TAILQ_FOREACH(lease, &job->leases, link)
		if (!lease->parent && lease->join.height)
			lease_answer(job, lease, false);
}

/* Announces a changed job count, by which hosts divide this endpoint's capacity. */
static void announce_job_count(struct ina_timer *unused)
{
	static u64 next_at;
	static u32 told;
	struct lease *lease;
	struct job *job;

	if (told == job_count)
		return;
	if (ina_now_ns() < next_at) {
		ina_timer_by(&count_timer, next_at);
		return;
	}
	next_at = ina_now_ns() + COUNT_GAP;
	told = job_count;
	LIST_FOREACH(job, &jobs, link)
		TAILQ_FOREACH(lease, &job->leases, link)
			if (lease->join.session && lease->told_jobs != told)
				lease_answer(job, lease, false);
}

static void update_jobs(struct ina_timer *timer)
{
	u64 end = ina_now_ns() + UPDATE_BUDGET;
	struct job *job, *next;

	list_for_each_entry_safe(job, next, &jobs) {
		if (!job->changed)
			continue;
		if (ina_now_ns() > end) {
			ina_timer_by(timer, ina_now_ns());
			return;
		}
		update_job(job);
	}
	announce_job_count(NULL);
}

/* Takes over a job that an earlier inad left in XDP, until its leases run out. */
static void adopt_job(const struct ina_fast_job *old)
{
	struct job *job =
		open_job(old->token, old->job.tenant % INA_TENANTS_MAX);

	if (!job)
		return;
	tenant_adopt(job->tenant);
	job->tenancy = old->job.tenancy;
	/* Leases cannot be derived from a plan's tables; renewals restore them. */
	for (u32 i = 0; !old->job.planned &&
			i < ina_min(old->job.neighbours, INA_RANKS_MAX);
	     i++) {
		const struct ina_hop *hop = &old->hop[i];
		struct ina_datagram_addrs addrs = { .from = hop->addr };
		struct join_message join = {
			.addr = hop->addr,
			.ranks = old->job.behind[i],
		};
		bool parent = ina_addr_equal(&hop->addr, &config.sw.parent);
		struct lease *lease;

		memcpy(addrs.to.ip, &hop->link.local, sizeof(addrs.to.ip));
		lease = lease_renew(job, &join, &addrs, parent);
		lease->via = hop->link;
		lease->inherited = CHECK_PROVEN;
	}
	job_changed(job);
}

void jobs_refresh(void)
{
	struct lease *lease;
	struct job *job;

	LIST_FOREACH(job, &jobs, link) {
		lease = lease_find(job, NULL, true);
		if (lease &&
		    !ina_addr_equal(&lease->join.addr, &config.sw.parent))
			lease_drop(job, lease);
		job_changed(job);
	}
}

void switch_start(void)
{
	static struct ina_fast_job old;
	u64 token, *last = NULL;

	jobs_on_change(update_jobs);
	workers_start();
	if (!xdp.merges)
		return;
	while (!bpf_map_get_next_key(xdp.ports, last, &token)) {
		last = &token;
		if (bpf_map_lookup_elem(xdp.jobs, &token, &old))
			xdp_discard(xdp.ports, &token, sizeof(token), 0);
		else
			adopt_job(&old);
	}
}
