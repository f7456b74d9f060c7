// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <search.h>

#include "datapath.h"
#include "session.h"
#include "tenant.h"

/* A job's first entry in XDP waits for RCU; joins must not wait for many. */
#define UPDATE_BUDGET (5 * INA_MS)
#define EXPIRY_GAP (250 * INA_MS)

static void update_jobs(struct timer *unused);
static void expire_leases(struct timer *unused);

static struct timer update_timer = { .fire = update_jobs };
static struct timer expiry_timer = { .fire = expire_leases };
struct job_list jobs;
static u32 job_count;
static void *tree;

int compare_u64(const void *a, const void *b)
{
	u64 x = *(const u64 *)a, y = *(const u64 *)b;

	return (x > y) - (x < y);
}

struct job *job_find(u64 token)
{
	struct job **found = tfind(&token, &tree, compare_u64);

	return found ? *found : NULL;
}

struct ina_hop lease_hop(const struct lease *lease)
{
	struct ina_hop hop = { lease->join.addr, lease->via };

	memcpy(&hop.link.local, lease->arrival.to.ip, sizeof(hop.link.local));
	return hop;
}

static void job_changed(struct job *job)
{
	job->changed = true;
	timer_by(&update_timer, now());
}

static struct lease *find_lease(struct job *job, const struct ina_addr *addr,
				bool parent)
{
	struct lease *lease;

	TAILQ_FOREACH(lease, &job->leases, link)
		if (lease->parent == parent &&
		    (parent || addr_equal(&lease->join.addr, addr)))
			return lease;
	return NULL;
}

static void drop_lease(struct job *job, struct lease *lease)
{
	TAILQ_REMOVE(&job->leases, lease, link);
	free(lease);
	job_changed(job);
}

static struct lease *renew_lease(struct job *job,
				 const struct join_message *join,
				 const struct arrival *arrival, bool parent)
{
	struct lease *lease = find_lease(job, &join->addr, parent), *last;
	struct lease before;

	if (!lease) {
		last = find_lease(job, NULL, true);
		lease = allocate(sizeof(*lease));
		lease->parent = parent;
		if (last)
			TAILQ_INSERT_BEFORE(last, lease, link);
		else
			TAILQ_INSERT_TAIL(&job->leases, lease, link);
	}
	before = *lease;
	lease->join = *join;
	lease->arrival = *arrival;
	lease->expires = now() + JOIN_LEASE;
	datapath_learn(&join->addr, &lease->via);
	if (memcmp(&before.join.ranks, &join->ranks, sizeof(join->ranks)) ||
	    memcmp(&before.via, &lease->via, sizeof(lease->via)) ||
	    !ip_equal(&before.arrival.to, &arrival->to) ||
	    memcmp(&before.join.tenancy, &join->tenancy,
		   sizeof(join->tenancy)) ||
	    before.join.uid != join->uid || before.join.job != join->job ||
	    before.join.height != join->height ||
	    before.join.plan != join->plan ||
	    !before.join.session != !join->session)
		job_changed(job);
	timer_by(&expiry_timer, lease->expires);
	return lease;
}

static void take_parents_answer(struct member *member,
				const struct join_message *answer,
				const struct ina_addr *from)
{
	struct arrival arrival = { .from = *from, .to = member->claim.addr };
	struct job *job = container_of(member, struct job, upward);
	struct join_message beyond = {
		.addr = config.sw.parent,
		.ranks = answer->ranks,
	};
	struct ina_ranks all;

	ina_ranks_fill(&all, job->size);
	ina_ranks_keep(&beyond.ranks, &all);
	renew_lease(job, &beyond, &arrival, true);
}

static struct job *open_job(u64 token, u32 tenant)
{
	struct job *job;

	if (job_count == JOBS_MAX)
		return NULL;
	job = allocate(sizeof(*job));
	job->fast.token = token;
	job->tenant = tenant;
	if (!tsearch(job, &tree, compare_u64)) {
		free(job);
		return NULL;
	}
	TAILQ_INIT(&job->leases);
	job->upward.answered = take_parents_answer;
	job->ports = -1;
	LIST_INSERT_HEAD(&jobs, job, link);
	job_count++;
	return job;
}

static void close_job(struct job *job)
{
	say("job %u has left", job->number);
	member_leave(&job->upward);
	members_leave(&job->peers);
	datapath_remove(job);
	tenant_put(job->tenant);
	free(find_lease(job, NULL, true));
	tdelete(job, &tree, compare_u64);
	LIST_REMOVE(job, link);
	free(job);
	job_count--;
}

static u32 count_children(const struct job *job, bool unplanned)
{
	const struct lease *lease;
	u32 count = 0;

	TAILQ_FOREACH(lease, &job->leases, link)
		count += !lease->parent && !(unplanned && lease->join.plan);
	return count;
}

/* A child hears only of ranks that the datapath can already reach. */
static void answer(const struct job *job, struct lease *lease, bool asked)
{
	struct join_message message = lease->join;

	message.status = JOIN_ACCEPTED;
	message.ranks = job->fast.job.members;
	ina_ranks_drop(&message.ranks, &lease->join.ranks);
	message.jobs = job_count;
	if (!job_holds_plan(message.plan))
		message.plan = 0;
	if (asked || lease->told_jobs != job_count ||
	    memcmp(&lease->told, &message.ranks, sizeof(lease->told)))
		session_answer(&message, &lease->arrival);
	lease->told = message.ranks;
	lease->told_jobs = job_count;
}

static enum join_status judge(struct job *job, const struct join_message *join,
			      const struct arrival *arrival)
{
	struct ina_ranks all;

	ina_ranks_fill(&all, join->size);
	if (!ip_equal(&join->addr, &arrival->from) || !join->addr.port)
		return JOIN_REFUSED_ADDRESS;
	if (join->height > JOIN_HEIGHT_MAX)
		return JOIN_REFUSED_LOOP;
	if (join->size > INA_RANKS_MAX || join->dedicated >= join->size ||
	    ina_ranks_empty(&join->ranks) ||
	    !ina_ranks_within(&join->ranks, &all) ||
	    (job && job->size && job->size != join->size))
		return JOIN_REFUSED_SIZE;
	if (job && !find_lease(job, &join->addr, false) &&
	    count_children(job, false) >=
		    INA_RANKS_MAX + (join->plan ? PLAN_SWITCHES_MAX : 0))
		return JOIN_REFUSED_FULL;
	return JOIN_ACCEPTED;
}

/* For a job's first join, or an adopted job's. NULL if there is no room. */
static struct job *admit(struct job *job, const struct join_message *join)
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
	job->uid = join->uid;
	job_changed(job);
	return job;
}

void job_take_join(const struct join_message *join,
		   const struct arrival *arrival)
{
	struct job *job = job_find(join->token);
	struct join_message refusal = *join;

	refusal.status = judge(job, join, arrival);
	if (!refusal.status && (!job || !job->size))
		job = admit(job, join);
	if (refusal.status || !job) {
		refusal.status = refusal.status ?: JOIN_REFUSED_FULL;
		join_count.refused++;
		session_answer(&refusal, arrival);
		return;
	}
	join_count.accepted++;
	answer(job, renew_lease(job, join, arrival, false), true);
}

void job_take_leave(const struct join_message *leave)
{
	struct job *job = job_find(leave->token);
	struct lease *lease = job ? find_lease(job, &leave->addr, false) : NULL;

	if (!lease)
		return;
	join_count.left++;
	drop_lease(job, lease);
}

/*
 * This switch's rules are final, and of the rest the strictest holds. An adopted
 * job keeps what it had until every child has spoken again.
 */
static struct tenancy settle_tenancy(struct job *job)
{
	struct tenancy tenancy = {};
	const struct lease *lease;
	bool whole = true;

	TAILQ_FOREACH(lease, &job->leases, link) {
		struct tenancy asked = lease->join.tenancy;

		/* A plan's switches would keep each other's word alive. */
		if (lease->parent || (lease->join.plan && lease->join.height))
			continue;
		if (!lease->join.session) {
			whole = false;
			continue;
		}
		rules_apply(&asked, lease->join.uid, lease->join.job);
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
		.uid = job->uid,
		.tenancy = *tenancy,
	};
	struct lease *lease;
	struct route route;

	if (job->plan)
		member_leave(&job->upward);
	job_join_peers(job, &claim);
	if (job->plan || !config.sw.parent.port || !job->size ||
	    !count_children(job, true) ||
	    site_route(home, NULL, &config.sw.parent, &route)) {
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
	member_join(&job->upward, home, &config.sw.parent, &claim);
}

static void update_job(struct job *job)
{
	struct tenancy tenancy = settle_tenancy(job);
	struct lease *lease;

	job->changed = false;
	if (!count_children(job, false)) {
		close_job(job);
		return;
	}
	job_choose_plan(job);
	datapath_update(job);
	join_neighbours(job, &tenancy);
	TAILQ_FOREACH(lease, &job->leases, link)
		if (!lease->parent && lease->join.height)
			answer(job, lease, false);
}

/* A job's hosts divide an endpoint's capacity by this, and must do so at once. */
static void tell_job_count(void)
{
	static u32 told;
	struct lease *lease;
	struct job *job;

	if (told == job_count)
		return;
	told = job_count;
	LIST_FOREACH(job, &jobs, link)
		TAILQ_FOREACH(lease, &job->leases, link)
			if (lease->join.session && lease->told_jobs != told)
				answer(job, lease, false);
}

static void update_jobs(struct timer *unused)
{
	u64 end = now() + UPDATE_BUDGET;
	struct job *job, *next;

	list_for_each_entry_safe(job, next, &jobs) {
		if (!job->changed)
			continue;
		if (now() > end) {
			timer_by(&update_timer, now());
			return;
		}
		update_job(job);
	}
	tell_job_count();
}

static void expire_job(struct job *job, u64 time)
{
	struct lease *lease, *next;

	for (lease = TAILQ_FIRST(&job->leases); lease; lease = next) {
		next = TAILQ_NEXT(lease, link);
		if (lease->expires > time) {
			timer_by(&expiry_timer,
				 ina_max(lease->expires, time + EXPIRY_GAP));
			continue;
		}
		say("job %u: the lease of %s ran out", job->number,
		    addr_text(&lease->join.addr));
		join_count.expired++;
		drop_lease(job, lease);
	}
}

static void expire_leases(struct timer *unused)
{
	struct job *job;

	LIST_FOREACH(job, &jobs, link)
		expire_job(job, now());
}

void job_adopt(const struct ina_fast_job *old)
{
	struct job *job =
		open_job(old->token, old->job.tenant % INA_TENANTS_MAX);

	if (!job)
		return;
	tenant_adopt(job->tenant);
	job->tenancy = old->job.tenancy;
	/* A plan's tables do not tell the leases; the next renewals do. */
	for (u32 i = 0; !old->job.planned &&
			i < ina_min(old->job.neighbours, INA_RANKS_MAX);
	     i++) {
		const struct ina_hop *hop = &old->hop[i];
		struct arrival arrival = { .from = hop->addr };
		struct join_message join = {
			.addr = hop->addr,
			.ranks = old->job.behind[i],
		};
		bool parent = addr_equal(&hop->addr, &config.sw.parent);

		memcpy(arrival.to.ip, &hop->link.local, sizeof(arrival.to.ip));
		renew_lease(job, &join, &arrival, parent)->via = hop->link;
	}
	job_changed(job);
}

void jobs_refresh(void)
{
	struct lease *lease;
	struct job *job;

	LIST_FOREACH(job, &jobs, link) {
		lease = find_lease(job, NULL, true);
		if (lease && !addr_equal(&lease->join.addr, &config.sw.parent))
			drop_lease(job, lease);
		job_changed(job);
	}
}
